// Reads that only inform a guess, so a file that cannot be read says nothing. None waits on a named pipe.
import fs from "node:fs";
import { fieldsOf, type JsonObject } from "@ledger/findings";
import { parseJson, readIfReadable } from "@ledger/jsonl";

export function openWithoutWaiting(path: string): number {
  return fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
}

export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function peek<T>(path: string, read: (fd: number) => T): T | undefined {
  const fd = attempt(() => openWithoutWaiting(path));
  if (fd === undefined) return undefined;
  const found = attempt(() => read(fd));
  fs.closeSync(fd);
  return found;
}

/** The members of a small JSON file. */
export function settingsIn(path: string): JsonObject {
  const text = readIfReadable(path);
  return text ? fieldsOf(parseJson(text.trim())) : {};
}
