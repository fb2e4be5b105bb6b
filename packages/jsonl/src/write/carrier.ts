import { LF } from "../ascii.js";
import { MAX_LINE_BYTES } from "../limits.js";
import { isLineStart, type OpenFile, readSpan, sizeOf } from "../read/file.js";
import { parseJson } from "../read/parse.js";
import { appendOnNewLine } from "./append.js";
import { writeAll } from "./staged-file.js";

/** Copies what writers append to a file that is being replaced over to its replacement. */
export class Carrier {
  /** How much of the old file is accounted for. */
  offset: number;

  /** `removedTail` is where a fragment starts that ran up to `start` and is not in the replacement. */
  constructor(
    private readonly from: OpenFile,
    private readonly to: OpenFile,
    private readonly start: number,
    private readonly removedTail?: number,
  ) {
    this.offset = start;
  }

  get carriedBytes(): number {
    return this.offset - this.start;
  }

  /** Whole rows only, so that half of one never sits where another writer may append. */
  carryRows(): void {
    while (this.carry(false));
  }

  carryEverything(): void {
    while (this.carry(true));
  }

  /** Returns whether there is more than fitted in one step. */
  private carry(includePartialRow: boolean): boolean {
    const waiting = sizeOf(this.from) - this.offset;
    if (waiting <= 0) return false;
    const window = readSpan(this.from, { start: this.offset, end: this.offset + Math.min(waiting, MAX_LINE_BYTES) });
    const hasMore = window.length < waiting;
    const wholeRows = window.lastIndexOf(LF) + 1;
    const length = hasMore ? wholeRows || window.length : includePartialRow ? window.length : wholeRows;
    if (length === 0) return false;

    const bytes = window.subarray(0, length);
    if (isLineStart(this.from, this.offset)) appendOnNewLine(this.to, bytes);
    else writeAll(this.to.fd, this.withRemovedStart(bytes));
    this.offset += length;
    return hasMore;
  }

  // What looked like a torn row may have been a slow writer's first half.
  private withRemovedStart(bytes: Buffer): Buffer {
    if (this.removedTail === undefined || this.offset !== this.start) return bytes;
    const joined = Buffer.concat([readSpan(this.from, { start: this.removedTail, end: this.start }), bytes]);
    const lineBreak = joined.indexOf(LF);
    return parseJson(joined.toString("utf8", 0, lineBreak < 0 ? undefined : lineBreak)) === undefined ? bytes : joined;
  }
}
