import { HarnError, isJsonObject, type JsonObject } from "@ledger/findings";
import {
  type Damage,
  type OpenFile,
  parseJson,
  type Row,
  readSpan,
  type ScanOptions,
  scanRows,
  sizeOf,
  withFile,
} from "@ledger/jsonl";
import { type Inspector, inspectorFor } from "./inspector.js";

export interface Reading {
  inspector: Inspector | undefined;
  damage: Pick<Damage, "line" | "cause" | "message">[];
  /** Why the file is not known to be sound, whatever else is found. */
  blindSpot: { line?: number; message: string } | undefined;
  hasBom: boolean;
  endsInNewline: boolean;
  size: number;
}

const COMPRESSED = /^(?:28b52ffd|1f8b)/;

/** Tells a record from an object that is nested in a fragment. */
export function isRecord(value: JsonObject): boolean {
  return inspectorFor(value) !== undefined;
}

/** Streams a transcript through its agent's inspector. Records are recovered from damaged lines first, since a parent may be among them. */
export function readTranscript(path: string, control: ScanOptions = {}): Promise<Reading> {
  return withFile(path, (file) => readOpen(file, control));
}

async function readOpen(file: OpenFile, control: ScanOptions): Promise<Reading> {
  const head = readSpan(file, { start: 0, end: Math.min(16, sizeOf(file)) });
  if (COMPRESSED.test(head.toString("hex")))
    throw new HarnError("io_error", "it is compressed, and harn reads only plain files");
  if (/^(?:\xff\xfe|\xfe\xff|\0?\{\0")/.test(head.toString("latin1")))
    throw new HarnError("io_error", "it is saved as UTF-16; convert it to UTF-8");
  if (/^\ufeff?[{[]\s*\n/.test(head.toString()))
    throw new HarnError("io_error", "it is one JSON document, and no transcript of Claude Code or Codex");
  const reading: Reading = {
    inspector: undefined,
    damage: [],
    blindSpot: undefined,
    hasBom: head.toString().startsWith("\ufeff"),
    endsInNewline: true,
    size: 0,
  };
  const row = (record: Row) => {
    reading.inspector ??= inspectorFor(record.value);
    reading.inspector?.visit(record);
  };
  const damage = ({ line, start, end, cause, message, records }: Damage) => {
    for (const record of records) row({ ...record, line });
    // The client reads such a line with replacement characters, so its record is still part of the chain.
    const text = cause === "not_utf8" ? readSpan(file, { start, end }).toString() : "";
    const value = parseJson(text);
    if (isJsonObject(value)) row({ line, start, end, text, value });
    if (cause === "line_too_long" || isJsonObject(value)) reading.blindSpot ??= { line, message };
    else reading.damage.push({ line, cause, message });
  };
  reading.size = (await scanRows(file, { row, damage }, { ...control, isRecord })).size;
  reading.endsInNewline =
    reading.size === 0 || readSpan(file, { start: reading.size - 1, end: reading.size }).toString() === "\n";
  return reading;
}
