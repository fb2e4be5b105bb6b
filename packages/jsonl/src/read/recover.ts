import { isUtf8 } from "node:buffer";
import { isJsonObject, type JsonObject } from "@ledger/findings";
import { bomLength, CLOSE_BRACE, CLOSE_BRACKET, COMMA, isSpace, LF, NUL, OPEN_BRACE, OPEN_BRACKET } from "../ascii.js";
import { scanContainer, valueMayFollow } from "./container.js";
import type { Span } from "./file.js";
import { compactJson, parseJson } from "./parse.js";

/** Tells a record of the format from an object nested inside one. */
export type RecordTest = (value: JsonObject) => boolean;

export interface Recovered extends Span {
  /** The record on one line. */
  text: string;
  value: JsonObject;
}

interface Context {
  bytes: Buffer;
  /** Whether an LF follows the bytes. */
  terminated: boolean;
  isRecord: RecordTest | undefined;
}

/** What lies between the last record, or the start, and a candidate. */
type Gap = "padding" | "list_punctuation" | "fragment";

/** Finds the whole records in damaged bytes, in order. An object nested in a fragment is not one. */
export function recoverRecords(context: Context): Recovered[] {
  const { bytes } = context;
  const records: Recovered[] = [];
  // Fragments are rescanned once for each level they leave open. No real one comes near this.
  let budget = 16 * bytes.length + 1_000_000;
  let gap: Gap = "padding";
  for (let index = 0; index < bytes.length && budget > 0; ) {
    const byte = bytes[index];
    if (byte !== OPEN_BRACE) {
      const padding = isSpace(byte) || byte === NUL ? 1 : bomLength(bytes, index);
      if (padding === 0 && gap !== "fragment") {
        gap = byte === COMMA || byte === OPEN_BRACKET ? "list_punctuation" : "fragment";
      }
      index += padding || 1;
      continue;
    }
    const { state, end } = scanContainer(bytes, index);
    budget -= end - index;
    const candidate = state === "closed" ? readObject(bytes, { start: index, end }) : undefined;
    if (candidate && standsAlone(candidate, gap, context)) {
      records.push(candidate);
      gap = "padding";
    } else {
      gap = "fragment";
    }
    index = candidate || state === "too_deep" ? end : index + 1;
  }
  return records;
}

function readObject(bytes: Buffer, span: Span): Recovered | undefined {
  const slice = bytes.subarray(span.start, span.end);
  if (!isUtf8(slice)) return undefined;
  const text = slice.toString();
  const value = parseJson(text);
  if (!isJsonObject(value)) return undefined;
  return { ...span, value, text: slice.includes(LF) ? compactJson(text) : text };
}

function standsAlone(candidate: Recovered, gap: Gap, { bytes, terminated, isRecord }: Context): boolean {
  const before = nearestByte(bytes, candidate.start - 1, -1);
  const after = nearestByte(bytes, candidate.end, 1);
  const endsCleanly = after === undefined || after === OPEN_BRACE || after === NUL;
  const indentedBlock =
    before === undefined && candidate.start > 0 && bytes.subarray(candidate.start, candidate.end).includes(LF);
  if (gap === "padding" && endsCleanly && !indentedBlock) return true;

  const containerGoesOn = after === COMMA || after === CLOSE_BRACE || after === CLOSE_BRACKET;
  // A record appended after a fragment brings its LF. Without one, the write may have been cut just after a nested value.
  const cutAfterValue = valueMayFollow(before) && !(after === undefined && terminated);
  if (gap === "fragment" && (containerGoesOn || cutAfterValue)) return false;
  if (isRecord) return isRecord(candidate.value);
  return endsCleanly && !indentedBlock && !valueMayFollow(before) && Object.keys(candidate.value).length > 0;
}

function nearestByte(bytes: Buffer, from: number, direction: 1 | -1): number | undefined {
  let index = from;
  while (isSpace(bytes[index])) index += direction;
  return bytes[index];
}

/** Everything around the records that is more than white space. */
export function fragmentsAround(bytes: Buffer, records: readonly Span[]): Span[] {
  const fragments: Span[] = [];
  let start = 0;
  for (const record of [...records, { start: bytes.length, end: bytes.length }]) {
    if (!bytes.subarray(start, record.start).every(isSpace)) fragments.push({ start, end: record.start });
    start = record.end;
  }
  return fragments;
}
