import type { ByteEdit } from "@ledger/jsonl";
import { PackedList } from "./packed-list.js";

/** Each edit is placed from the end of the one before. Unlike offsets, those distances repeat, and so compress well. */
export class EditLog implements Iterable<ByteEdit> {
  // An edit may be large, so none stays loose.
  private readonly steps = new PackedList<[gap: number, length: number, text: string]>(0);
  private end = 0;

  push({ start, end, text }: ByteEdit): void {
    this.steps.push([start - this.end, end - start, text]);
    this.end = end;
  }

  *[Symbol.iterator](): Iterator<ByteEdit> {
    let end = 0;
    for (const [gap, length, text] of this.steps) {
      const start = end + gap;
      end = start + length;
      yield { start, end, text };
    }
  }
}
