// The records of a copy or a file, read as a stream, since a preview may not unpack anything to disk.
import { isJsonObject, type JsonObject } from "@ledger/findings";
import { MAX_LINE_BYTES, parseJson, type Row, readSpan } from "@ledger/jsonl";
import { type Chunks, MEMBER_BYTES } from "./pack.js";
import type { Source } from "./source.js";

export function* chunksOf(source: Source): Generator<Buffer> {
  for (let start = 0; start < source.length; start += MEMBER_BYTES)
    yield readSpan(source, { start, end: Math.min(source.length, start + MEMBER_BYTES) });
}

/** Returns how many lines were no record, and not blank. */
export async function forEachRecord(chunks: Chunks, visit: (row: Row) => void): Promise<number> {
  let [line, start, length, damaged] = [0, 0, 0, 0];
  let pieces: Buffer[] = [];
  const endLine = () => {
    const text = Buffer.concat(pieces).toString();
    const value = length > MAX_LINE_BYTES ? undefined : parseJson(text.trim());
    line++;
    if (isJsonObject(value)) visit({ line, start, end: start + length, text, value });
    else if (text.trim() !== "") damaged++;
    [start, length, pieces] = [start + length + 1, 0, []];
  };
  const add = (piece: Buffer) => {
    if (length <= MAX_LINE_BYTES) pieces.push(piece);
    length += piece.length;
  };
  for await (const chunk of chunks) {
    let from = 0;
    for (let end = chunk.indexOf(10); end >= 0; from = end + 1, end = chunk.indexOf(10, from)) {
      add(chunk.subarray(from, end));
      endLine();
    }
    add(chunk.subarray(from));
  }
  endLine();
  return damaged;
}

/** How many different records of the first are in none of the others. */
export async function recordsOnlyIn(
  first: Chunks,
  others: Chunks[],
  isLeftOut?: (record: JsonObject) => boolean,
): Promise<number> {
  const digestOf = ({ text }: Row) => process.getBuiltinModule("node:crypto").hash("sha1", text.trim(), "base64");
  const own = new Set<string>();
  await forEachRecord(first, (row) => isLeftOut?.(row.value) || own.add(digestOf(row)));
  for (const other of others) if (own.size > 0) await forEachRecord(other, (row) => own.delete(digestOf(row)));
  return own.size;
}
