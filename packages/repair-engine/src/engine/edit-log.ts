import type { ByteEdit } from "@ledger/jsonl";

const BATCH = 256;
const LONG_TEXT = 64 * 1024;

/** A list of edits, kept compressed: they repeat each other, and as objects they would outweigh all else in a repair. */
export class EditLog implements Iterable<ByteEdit> {
  private readonly batches: Buffer[] = [];
  private pending: [start: number, end: number, text: string][] = [];

  push({ start, end, text }: ByteEdit): void {
    if (this.pending.push([start, end, text]) < BATCH && text.length < LONG_TEXT) return;
    this.batches.push(Buffer.from(zlib().deflateRawSync(JSON.stringify(this.pending), { level: 1 })));
    this.pending = [];
  }

  *[Symbol.iterator](): Iterator<ByteEdit> {
    for (const batch of [...this.batches, undefined]) {
      const edits: typeof this.pending = batch ? JSON.parse(zlib().inflateRawSync(batch).toString()) : this.pending;
      for (const [start, end, text] of edits) yield { start, end, text };
    }
  }
}

// Loaded late, so that a check does not pay for it.
function zlib() {
  return process.getBuiltinModule("node:zlib");
}
