import { isSpace, LF, OPEN_BRACE, OPEN_BRACKET } from "../ascii.js";
import { MAX_LINE_BYTES } from "../limits.js";
import { scanContainer } from "./container.js";
import { type OpenFile, readSpan, type Span } from "./file.js";
import { parseJson } from "./parse.js";

/** Where the last line of a JSON value ends, if the value starts on `line` and is whole some lines further on. */
export function endOfMultilineValue(file: OpenFile, size: number, line: Span, bytes: Buffer): number | undefined {
  const first = bytes.findIndex((byte) => !isSpace(byte));
  const opens = bytes[first] === OPEN_BRACE || bytes[first] === OPEN_BRACKET;
  let end = opens ? lineEndOfValue(file, size, line.start + first, line.end) : undefined;
  // A formatted record that was appended to an unfinished line leaves its opening brace at the end of that line.
  for (;;) {
    const lineEnd = end ?? line.end;
    const tail = readSpan(file, { start: Math.max(line.start, lineEnd - 2), end: lineEnd });
    if (!/\{\r?$/.test(tail.toString("latin1"))) return end;
    const further = lineEndOfValue(file, size, lineEnd - tail.length + tail.lastIndexOf(OPEN_BRACE), lineEnd);
    if (further === undefined || further - line.start > MAX_LINE_BYTES) return end;
    end = further;
  }
}

function lineEndOfValue(file: OpenFile, size: number, start: number, beyond: number): number | undefined {
  for (let length = 4096; length <= MAX_LINE_BYTES; length *= 4) {
    const window = readSpan(file, { start, end: Math.min(size, start + length) });
    const reachesEnd = start + window.length === size;
    const { state, end } = scanContainer(window, 0);
    if (state === "open" && !reachesEnd) continue;
    if (state !== "closed" || start + end <= beyond) return undefined;
    const lineBreak = window.indexOf(LF, end);
    if (lineBreak < 0 && !reachesEnd) continue;
    if (parseJson(window.toString("utf8", 0, end)) === undefined) return undefined;
    return lineBreak < 0 ? size : start + lineBreak;
  }
  return undefined;
}
