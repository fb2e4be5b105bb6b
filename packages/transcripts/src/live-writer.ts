// A client may open its transcript only for each append, so an open file is just one sign among several.
import fs from "node:fs";
import { basename } from "node:path";
import { openWriters } from "@ledger/jsonl";
import type { Context } from "@ledger/project";
import { FORMATS } from "./formats.js";
import { homeOf } from "./homes.js";
import type { Inspector } from "./inspector.js";

const RECENT_MS = 60_000;

/** Why a client may still be writing to this transcript; undefined when nothing says so. */
export function liveWriterOf(
  path: string,
  inspector: Pick<Inspector, "sessionId" | "lastTimestamp"> | undefined,
  context: Context,
): string | undefined {
  const [pid] = openWriters(path);
  if (pid !== undefined) return `process ${pid} has it open for writing`;
  const ids = [inspector?.sessionId, ...(basename(path).match(/[0-9a-f]{8}-[0-9a-f-]{27}/g) ?? [])].filter(
    (id) => id !== undefined,
  );
  if (FORMATS.some(({ sessionVariable }) => sessionVariable && ids.some((id) => id === context.env[sessionVariable])))
    return "this command runs inside that very session";
  // A file too damaged to show its format may still be open, so every agent is asked.
  for (const format of FORMATS) {
    const sign = format.liveWriter?.(homeOf(format, context), ids);
    if (sign) return sign;
  }
  const times = [Date.parse(String(inspector?.lastTimestamp)), fs.statSync(path).mtimeMs];
  return times.every((time) => Math.abs(Date.now() - time) < RECENT_MS)
    ? "its last record is less than a minute old"
    : undefined;
}
