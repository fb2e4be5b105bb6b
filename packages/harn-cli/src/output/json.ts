import { isJsonObject, printable } from "@ledger/findings";
import type { Stream } from "../host.js";

const BATCH = 500;

/** Writes one JSON document piece by piece, so that its size is not limited by that of a string. */
export function writeJson(stream: Stream, document: object): void {
  writeValue(stream, document);
  stream.write("\n");
}

/** For a small value, as one of many. */
export function writeJsonLine(stream: Stream, value: object): void {
  stream.write(`${printable(JSON.stringify(value))}\n`);
}

function writeValue(stream: Stream, value: unknown): void {
  if (Array.isArray(value)) writeArray(stream, value);
  else if (isJsonObject(value)) writeObject(stream, value);
  else stream.write(printable(JSON.stringify(value ?? null)));
}

function writeObject(stream: Stream, object: object): void {
  const entries = Object.entries(object).filter(([, value]) => value !== undefined);
  stream.write("{");
  entries.forEach(([key, value], index) => {
    stream.write(`${index > 0 ? "," : ""}${printable(JSON.stringify(key))}:`);
    writeValue(stream, value);
  });
  stream.write("}");
}

function writeArray(stream: Stream, items: unknown[]): void {
  // The items of a short list may hold long ones. Those of a long list are small.
  const step = items.length > BATCH ? BATCH : 1;
  stream.write("[");
  for (let start = 0; start < items.length; start += step) {
    if (start > 0) stream.write(",");
    if (step === 1) writeValue(stream, items[start]);
    else stream.write(printable(JSON.stringify(items.slice(start, start + step)).slice(1, -1)));
  }
  stream.write("]");
}
