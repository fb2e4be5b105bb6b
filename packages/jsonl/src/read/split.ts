import { isAscii, isUtf8 } from "node:buffer";
import { LF } from "../ascii.js";

/** Small enough for the young generation, where it is freed for nothing. */
const WINDOW_BYTES = 32 * 1024;

/** Null when the bytes are not UTF-8. */
export function decode(bytes: Buffer, asLatin1 = false): string | null {
  return isUtf8(bytes) ? bytes.toString(asLatin1 ? "latin1" : "utf8") : null;
}

/** Visits the LF-ended lines from `from` up to `to`, which must be just past an LF. */
export function splitLines(
  chunk: Buffer,
  from: number,
  to: number,
  visit: (text: string | null, start: number, end: number) => void,
  asLatin1 = false,
): void {
  const allValid = isUtf8(chunk.subarray(from, to));
  for (let start = from; start < to; ) {
    const windowEnd = chunk.indexOf(LF, Math.min(start + WINDOW_BYTES, to - 1)) + 1;
    // Slicing one string is much cheaper than decoding each line, and for ASCII its positions are those of the bytes.
    const isBytewise = (asLatin1 && allValid) || isAscii(chunk.subarray(start, windowEnd));
    const ascii = isBytewise ? chunk.toString("latin1", start, windowEnd) : undefined;
    const base = start;
    while (start < windowEnd) {
      const end = ascii === undefined ? chunk.indexOf(LF, start) : base + ascii.indexOf("\n", start - base);
      if (ascii !== undefined) visit(ascii.slice(start - base, end - base), start, end);
      else visit(allValid ? chunk.toString("utf8", start, end) : decode(chunk.subarray(start, end)), start, end);
      start = end + 1;
    }
  }
}
