import { once } from "node:events";
import type { Worker } from "node:worker_threads";
import { startThread } from "@ledger/jsonl";
import { prefixHashes } from "./prefix-hashes.js";

const BYTES_WORTH_A_THREAD = 16 * 1024 * 1024;
const MAX_WAITING_BYTES = 64 * 1024 * 1024;

type OnHashes = (hashes: string[]) => void;

/** Hashes on a second thread while this one parses. It hashes here when that thread is busy, or could not start. */
export class Hasher {
  private worker: Worker | undefined;
  private isReady = false;
  private failure: unknown;
  private bytesSeen = 0;
  private readonly waiting: { size: number; onHashes: OnHashes }[] = [];

  /** Returns once everything that `use` added has been hashed. */
  static async with(use: (hasher: Hasher) => Promise<void>): Promise<void> {
    const hasher = new Hasher();
    try {
      await use(hasher);
      while (hasher.worker && hasher.waiting.length > 0) {
        if (!hasher.isReady) throw hasher.failure;
        await once(hasher.worker, "message");
      }
    } finally {
      await hasher.worker?.terminate();
    }
  }

  /** As `prefixHashes`. It may take `bytes` away: the caller must be done with them. */
  add(bytes: Buffer, lengths: number[], onHashes: OnHashes): void {
    this.bytesSeen += bytes.length;
    if (this.bytesSeen > BYTES_WORTH_A_THREAD) this.worker ??= this.start();
    const isBusy = this.waiting.reduce((sum, { size }) => sum + size, 0) > MAX_WAITING_BYTES;
    const sharesMemory = bytes.length <= Buffer.poolSize || bytes.length + 1 < bytes.buffer.byteLength;
    if (this.isReady && !isBusy && !sharesMemory) {
      this.waiting.push({ size: bytes.length, onHashes });
      this.worker?.postMessage([bytes, lengths], [bytes.buffer as ArrayBuffer]);
    } else onHashes(prefixHashes(bytes, lengths));
  }

  private start(): Worker {
    // Beside the built bundle, here and in the app.
    return startThread(new URL("./hash-worker.js", import.meta.url))
      .on("message", (message: string[] | "ready") => {
        if (message === "ready") this.isReady = true;
        else this.waiting.shift()?.onHashes(message);
      })
      .on("error", (error) => {
        this.isReady = false;
        this.failure = error;
      });
  }
}
