import { Thread } from "@ledger/jsonl";
import { prefixHashes } from "./prefix-hashes.js";

const BYTES_WORTH_A_THREAD = 16 * 1024 * 1024;
const MAX_WAITING_BYTES = 64 * 1024 * 1024;

/** Hashes on a second thread while this one parses. It hashes here when that thread is busy, or could not start. */
export class Hasher {
  private thread: Thread<Parameters<typeof prefixHashes>, string[]> | undefined;
  /** Bytes that are moved to a thread are lost with it, so it gets none before it has answered once. */
  private isReady = false;
  private bytesSeen = 0;
  private bytesWaiting = 0;
  private readonly pending: Promise<void>[] = [];

  /** Returns once everything that `use` added has been hashed. */
  static async with(use: (hasher: Hasher) => Promise<void>): Promise<void> {
    const hasher = new Hasher();
    try {
      await use(hasher);
      await Promise.all(hasher.pending);
    } finally {
      hasher.thread?.release();
    }
  }

  /** As `prefixHashes`. It may take `bytes` away: the caller must be done with them. */
  add(bytes: Buffer, lengths: number[], onHashes: (hashes: string[]) => void): void {
    const size = bytes.length;
    this.bytesSeen += size;
    if (this.bytesSeen > BYTES_WORTH_A_THREAD && !this.thread) this.start();
    const sharesMemory = size <= Buffer.poolSize || size + 1 < bytes.buffer.byteLength;
    if (!this.thread || !this.isReady || this.bytesWaiting > MAX_WAITING_BYTES || sharesMemory) {
      onHashes(prefixHashes(bytes, lengths));
      return;
    }
    this.bytesWaiting += size;
    const hashing = this.thread.run([bytes, lengths], { transfer: [bytes.buffer as ArrayBuffer] }).then((hashes) => {
      this.bytesWaiting -= size;
      onHashes(hashes);
    });
    // Its failure is met at the end.
    hashing.catch(() => {});
    this.pending.push(hashing);
  }

  private start(): void {
    // Beside the built bundle, here and in the app.
    this.thread = Thread.take(new URL("./hash-worker.js", import.meta.url));
    this.thread?.run([new Uint8Array(), []]).then(
      () => {
        this.isReady = true;
      },
      () => {},
    );
  }
}
