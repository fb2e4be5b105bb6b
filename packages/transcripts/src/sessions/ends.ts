// Single values from the two ends of a transcript.
import fs from "node:fs";
import { fieldsOf, stringOf } from "@ledger/findings";
import { parseJson, peek } from "@ledger/jsonl";

/** A text member of the last record in `tail` that names it. */
export function lastTextIn(tail: Buffer, key: string): string | undefined {
  const at = tail.lastIndexOf(`"${key}":`);
  if (at < 0) return undefined;
  const line = tail.toString("utf8", tail.lastIndexOf("\n", at) + 1, tail.indexOf("\n", at) + 1 || tail.length);
  return stringOf(fieldsOf(parseJson(line))[key]);
}

/** The `sessionId` near the start of a file. */
export function sessionIdIn(path: string): string | undefined {
  const head = Buffer.alloc(1024);
  peek(path, (fd) => fs.readSync(fd, head, 0, head.length, 0));
  return /"sessionId":\s*"([\w-]+)"/.exec(head.toString("latin1"))?.[1];
}
