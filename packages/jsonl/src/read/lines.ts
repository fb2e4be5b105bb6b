import { isUtf8 } from "node:buffer";
import { bomLength, LF } from "../ascii.js";
import { MAX_LINE_BYTES } from "../limits.js";
import { forEachChunk, type OpenFile, type ReadControl, readSpan } from "./file.js";

export interface LineOptions extends ReadControl {
  /** Sees every byte once, in order. */
  onChunk?: (chunk: Buffer) => void;
}

/** `start` and `end` leave out the LF and a BOM. `text` is null when the line is too long or not UTF-8. */
export type LineVisitor = (text: string | null, line: number, start: number, end: number) => void;

/** Visits each physical line of the first `size` bytes. Only LF ends a line. */
export async function forEachLine(
  file: OpenFile,
  size: number,
  visit: LineVisitor,
  options: LineOptions = {},
): Promise<void> {
  let line = 0;
  let lineStart = bomLength(readSpan(file, { start: 0, end: Math.min(3, size) }));

  // A line that crosses chunks is read again whole, so an endless one costs no memory.
  const visitFromFile = (end: number) => {
    const bytes = end - lineStart > MAX_LINE_BYTES ? null : readSpan(file, { start: lineStart, end });
    visit(bytes && isUtf8(bytes) ? bytes.toString() : null, ++line, lineStart, end);
    lineStart = end + 1;
  };

  const visitChunk = (chunk: Buffer, offset: number) => {
    options.onChunk?.(chunk);
    const lastBreak = chunk.lastIndexOf(LF);
    if (lastBreak < 0) return;
    if (lineStart < offset) visitFromFile(offset + chunk.indexOf(LF));
    let from = lineStart - offset;
    const allValid = isUtf8(chunk.subarray(from, lastBreak));
    while (from <= lastBreak) {
      const to = chunk.indexOf(LF, from);
      const valid = allValid || isUtf8(chunk.subarray(from, to));
      visit(valid ? chunk.toString("utf8", from, to) : null, ++line, offset + from, offset + to);
      from = to + 1;
    }
    lineStart = offset + from;
  };

  await forEachChunk(file, { start: 0, end: size }, visitChunk, options);
  if (lineStart < size) visitFromFile(size);
}
