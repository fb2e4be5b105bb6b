// Signals wait here, a file each, while the ledger cannot take them.
import fs from "node:fs";
import { join } from "node:path";
import { fieldsOf } from "@ledger/findings";
import { parseJson, readIfPresent, replaceFile } from "@ledger/jsonl";
import { namesIn, type Places } from "../places.js";
import type { Signal } from "./signal.js";

export function spool(places: Places, signal: Signal): void {
  // The name orders them, also within one millisecond.
  const order = String(process.hrtime.bigint()).padStart(20, "0");
  const name = `${signal.time.replace(/\D/g, "")}-${order}-${process.pid}.json`;
  replaceFile(join(places.spool, name), `${JSON.stringify({ version: 1, signal })}\n`, { durable: true });
}

/** Oldest first. A file that is not ours stays where it is. */
export function readSpool(places: Places): { name: string; signal: Signal }[] {
  return namesIn(places.spool).flatMap((name) => {
    const { version, signal } = fieldsOf(
      name.endsWith(".json") && parseJson(readIfPresent(join(places.spool, name)) ?? ""),
    );
    return version === 1 ? { name, signal: signal as unknown as Signal } : [];
  });
}

export function dropFromSpool(places: Places, names: string[]): void {
  for (const name of names) fs.rmSync(join(places.spool, name), { force: true });
}
