/** A list that can be read any number of times, but only in order. */
export interface Listing<T> extends Iterable<T> {
  readonly length: number;
}

/** So many small items cost less as they are than packing them would. */
const LOOSE_ITEMS = 25_000;
const BATCH_CHARS = 64 * 1024;

/** Keeps a long list of JSON values compressed. They repeat each other, and as objects would outweigh all else. */
export class PackedList<T> implements Listing<T> {
  length = 0;
  private readonly loose: T[] = [];
  private readonly batches: Buffer[] = [];
  private pending = "";

  constructor(private readonly looseItems = LOOSE_ITEMS) {}

  push(item: T): void {
    if (this.length === this.looseItems) for (const earlier of this.loose.splice(0)) this.pack(earlier);
    if (this.length++ < this.looseItems) this.loose.push(item);
    else this.pack(item);
  }

  *[Symbol.iterator](): Iterator<T> {
    yield* this.loose;
    for (const batch of this.batches) yield* JSON.parse(`[${zlib().brotliDecompressSync(batch)}]`) as T[];
    yield* JSON.parse(`[${this.pending}]`) as T[];
  }

  private pack(item: T): void {
    this.pending += `${this.pending && ","}${JSON.stringify(item)}`;
    if (this.pending.length < BATCH_CHARS) return;
    const { brotliCompressSync, constants } = zlib();
    const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 17 };
    // The copy lets go of zlib's larger buffer.
    this.batches.push(Buffer.from(brotliCompressSync(this.pending, { params })));
    this.pending = "";
  }
}

// Loaded late, so that a small check does not pay for it.
function zlib() {
  return process.getBuiltinModule("node:zlib");
}
