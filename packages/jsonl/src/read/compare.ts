import { LF, OPEN_BRACE } from "../ascii.js";
import { CHUNK_BYTES, forEachChunk, type OpenFile, type ReadControl, readSpan } from "./file.js";

interface Prefix {
  file: OpenFile;
  size: number;
}

/**
 * Names each line of `after` that starts as an object does, and has the very bytes of the line with that number in
 * `before`. It may miss some, such as those that cross a chunk, but never names one wrongly.
 */
export async function sameLines(
  before: Prefix,
  after: Prefix,
  onSame: (line: number) => void,
  control?: ReadControl,
): Promise<void> {
  const old = new LineCursor(before);
  let line = 1;
  const visit = (chunk: Buffer, offset: number) => {
    for (let start = 0, end = chunk.indexOf(LF); end >= 0; start = end + 1, end = chunk.indexOf(LF, start), line++) {
      const isWhole = (start > 0 || offset === 0) && chunk[start] === OPEN_BRACE;
      if (isWhole && old.passIfEqual(chunk, start, end + 1)) onSame(line);
      else old.passLine();
    }
  };
  await forEachChunk(after.file, { start: 0, end: after.size }, visit, control);
}

/** Walks a file line by line, through one buffer. */
class LineCursor {
  private readonly buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  private window: Buffer = this.buffer.subarray(0, 0);
  private windowStart = 0;
  private at = 0;

  constructor(private readonly source: Prefix) {}

  /** The bytes must be one line with its LF. */
  passIfEqual(bytes: Buffer, start: number, end: number): boolean {
    const length = end - start;
    if (this.at + length > this.window.length) this.refill();
    const isEqual =
      this.at + length <= this.window.length && this.window.compare(bytes, start, end, this.at, this.at + length) === 0;
    if (isEqual) this.at += length;
    return isEqual;
  }

  passLine(): void {
    for (;;) {
      const end = this.window.indexOf(LF, this.at);
      this.at = end < 0 ? this.window.length : end + 1;
      if (end >= 0 || this.refill() === 0) return;
    }
  }

  private refill(): number {
    const { file, size } = this.source;
    this.windowStart += this.at;
    this.at = 0;
    const span = { start: this.windowStart, end: Math.min(size, this.windowStart + CHUNK_BYTES) };
    this.window = readSpan(file, span, this.buffer);
    return this.window.length;
  }
}
