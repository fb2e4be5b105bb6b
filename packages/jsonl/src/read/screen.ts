// Most lines of a large file are sound, and finding that out is most of the work. A second thread screens chunks
// ahead of the reader, which then visits only the lines that were not cleared. The reader never waits for it:
// a chunk without a verdict is read in full, so a slow, missing or crashed screen changes nothing but the time.
import type { MessagePort, Worker } from "node:worker_threads";
import { isJsonObject, type JsonObject } from "@ledger/findings";
import { LF } from "../ascii.js";
import { CHUNK_BYTES, type OpenFile, readSpan } from "./file.js";
import { parseJson } from "./parse.js";
import { splitLines } from "./split.js";

/** The verdict on the whole lines of one chunk: those between its first and last LF. */
export interface ScreenedChunk {
  offset: number;
  length: number;
  lines: number;
  /** Index, start and end within the chunk of each line that was not cleared, end to end. */
  suspects: number[];
  /** What the screen's test returned for each cleared row. */
  labels: string[];
}

export interface ScreenOptions {
  /** A module that calls `serveScreen`. */
  worker: URL;
  /** Told of the cleared rows, which the visitor does not see. */
  onCleared?(labels: string[]): void;
}

interface ScreenJob {
  file: OpenFile;
  size: number;
  /** Holds the index of the chunk that the reader is at. */
  readerAt: Int32Array;
  port: MessagePort;
}

/** Below this, starting a thread costs more than it saves. */
const MIN_BYTES = 24 * CHUNK_BYTES;
/** In chunks. Keeps verdicts from piling up behind a slow reader. */
const MAX_LEAD = 48;
const MIN_LEAD = 4;

export class Screen {
  private readonly verdicts = new Map<number, ScreenedChunk>();

  private constructor(
    private readonly worker: Worker,
    private readonly port: MessagePort,
    private readonly readerAt: Int32Array,
  ) {}

  /** Undefined where a screen would not pay, or threads are not allowed. */
  static start({ path, fd }: OpenFile, size: number, module: URL): Screen | undefined {
    if (size < MIN_BYTES || process.getBuiltinModule("node:os").availableParallelism() < 2) return undefined;
    const { MessageChannel, Worker } = threads();
    const { port1, port2 } = new MessageChannel();
    const job: ScreenJob = {
      file: { path, fd },
      size,
      readerAt: new Int32Array(new SharedArrayBuffer(4)),
      port: port2,
    };
    try {
      const resourceLimits = { maxYoungGenerationSizeMb: 4 };
      // Its own stdout and stderr, because piping them to ours would first have to set ours up.
      const options = { execArgv: [], stdout: true, stderr: true, resourceLimits };
      const worker = new Worker(module, { workerData: job, transferList: [port2], ...options });
      return new Screen(
        worker.on("error", () => {}),
        port1,
        job.readerAt,
      );
    } catch {
      return undefined;
    }
  }

  verdictOn(offset: number, length: number): ScreenedChunk | undefined {
    Atomics.store(this.readerAt, 0, Math.floor(offset / CHUNK_BYTES));
    Atomics.notify(this.readerAt, 0);
    const { receiveMessageOnPort } = threads();
    for (let next = receiveMessageOnPort(this.port); next; next = receiveMessageOnPort(this.port)) {
      if (next.message.offset >= offset) this.verdicts.set(next.message.offset, next.message);
    }
    const verdict = this.verdicts.get(offset);
    this.verdicts.delete(offset);
    return verdict?.length === length ? verdict : undefined;
  }

  /** Must finish before the file is closed, since the thread reads through the same descriptor. */
  async stop(): Promise<void> {
    await this.worker.terminate();
    this.port.close();
  }
}

/** The body of a screen's thread. `clear` returns a label for a row that needs no visit, and otherwise undefined. */
export function serveScreen(clear: (value: JsonObject) => string | undefined): void {
  const { file, size, readerAt, port } = threads().workerData as ScreenJob;
  const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  for (let index = 0; ; index++) {
    for (let at = Atomics.load(readerAt, 0); index > at + MAX_LEAD; at = Atomics.load(readerAt, 0)) {
      Atomics.wait(readerAt, 0, at);
    }
    // If the reader caught up, both would do the same chunk. So when it comes close, leave it one to do in full.
    const at = Atomics.load(readerAt, 0);
    if (index <= at + MIN_LEAD) index = Math.max(index + 1, at + 2);
    const offset = index * CHUNK_BYTES;
    if (offset >= size) return;
    const chunk = readSpan(file, { start: offset, end: Math.min(size, offset + CHUNK_BYTES) }, buffer);
    const verdict: ScreenedChunk = { offset, length: chunk.length, lines: 0, suspects: [], labels: [] };
    const from = chunk.indexOf(LF) + 1;
    const to = chunk.lastIndexOf(LF) + 1;
    let isDamaged = false;
    splitLines(chunk, from, to, (text, start, end) => {
      if (isDamaged) return;
      const value = text === null ? undefined : parseJson(text);
      const label = isJsonObject(value) ? clear(value) : undefined;
      isDamaged = !isJsonObject(value) && text?.trim() !== "";
      if (label === undefined) verdict.suspects.push(verdict.lines, start, end);
      else verdict.labels.push(label);
      verdict.lines++;
    });
    // Damage may span lines that look sound by themselves, so its chunk is left to the reader.
    if (!isDamaged) port.postMessage(verdict);
  }
}

function threads() {
  return process.getBuiltinModule("node:worker_threads");
}
