import fs from "node:fs";
import { isJsonObject, type JsonObject } from "@ledger/findings";
import { LF } from "../ascii.js";
import { serveTask } from "../threads/serve.js";
import { CHUNK_BYTES, openRegular, readSpan } from "./file.js";
import { parseJson } from "./parse.js";
import { identityOf, type ScreenedChunk, type ScreenJob } from "./screen.js";
import { splitLines } from "./split.js";

/** Looks at the rows of one chunk. */
export interface Sieve {
  /** True for a row that needs no visit. Whatever the reader must know of it goes into the summary. */
  clear(value: JsonObject): boolean;
  summary(): unknown;
}

/** In chunks. Keeps verdicts from piling up behind a slow reader. */
const MAX_LEAD = 48;
const MIN_LEAD = 4;

/** The body of a screen's thread. */
export function serveScreen(newSieve: () => Sieve): void {
  serveTask((job: ScreenJob) => screen(job, newSieve));
}

function screen({ files, readerAt, port }: ScreenJob, newSieve: () => Sieve): void {
  const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  for (let index = 0; ; index++) {
    for (let at = Atomics.load(readerAt, 0); index > at + MAX_LEAD; at = Atomics.load(readerAt, 0)) {
      Atomics.wait(readerAt, 0, at);
    }
    // If the reader caught up, both would do the same chunk. So when it comes close, leave it one to do in full.
    const at = Atomics.load(readerAt, 0);
    if (index <= at + MIN_LEAD) index = Math.max(index + 1, at + 2);
    const file = files.find(({ firstChunk, size }) => (index - firstChunk) * CHUNK_BYTES < size);
    if (!file) return;

    const fd = openRegular(file.path);
    try {
      if (identityOf(fs.fstatSync(fd)) !== file.identity) return;
      const start = (index - file.firstChunk) * CHUNK_BYTES;
      const chunk = readSpan({ path: file.path, fd }, { start, end: Math.min(file.size, start + CHUNK_BYTES) }, buffer);
      const verdict = judge(chunk, index, newSieve());
      if (verdict) port.postMessage(verdict);
    } finally {
      fs.closeSync(fd);
    }
  }
}

function judge(chunk: Buffer, index: number, sieve: Sieve): ScreenedChunk | undefined {
  const suspects: number[] = [];
  let lines = 0;
  let isDamaged = false;
  splitLines(chunk, chunk.indexOf(LF) + 1, chunk.lastIndexOf(LF) + 1, (text, start, end) => {
    if (isDamaged) return;
    const value = text === null ? undefined : parseJson(text);
    isDamaged = !isJsonObject(value) && text?.trim() !== "";
    if (!isJsonObject(value) || !sieve.clear(value)) suspects.push(lines, start, end);
    lines++;
  });
  // Damage may span lines that look sound by themselves, so its chunk is left to the reader.
  return isDamaged ? undefined : { index, length: chunk.length, lines, suspects, summary: sieve.summary() };
}
