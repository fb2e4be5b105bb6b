import fs from "node:fs";
import { HarnError } from "@ledger/findings";
import { type OpenFile, sizeOf, sleep } from "../read/file.js";
import { type Fingerprint, startsWith } from "../read/fingerprint.js";
import type { Carrier } from "./carrier.js";
import { writersOf } from "./processes.js";
import { discard, identityOf, isSameFile } from "./sidecars.js";
import { type StagedFile, syncFolderOf, tryLink } from "./staged-file.js";

/** What to do about another process writing to the file: bring its rows along, or leave the file alone. */
export type LiveWriterPolicy = "carry" | "refuse";

export interface Swap {
  old: OpenFile;
  /** The part of `old` that `staged` stands for. */
  base: Fingerprint;
  staged: StagedFile;
  carrier: Carrier;
  /** A second name for `old`, so that a row that reaches it late is still on disk. */
  holdAs: string;
  liveWriter: LiveWriterPolicy;
  signal?: AbortSignal | undefined;
}

/** For a writer that has resolved the path and not yet written. */
const GRACE_MS = 200;
/** For a writer that we can see still holding the old file. */
const STALLED_WRITER_MS = 5000;

/** Renames `staged` over `old`. If it throws, the rename did not happen. */
export async function swapIn({ old, base, staged, carrier, holdAs, liveWriter, signal }: Swap): Promise<void> {
  const isHeld = tryLink(old.path, holdAs);
  try {
    syncFolderOf(old.path);
    if (!(await startsWith(old, base, { signal }))) throw changedMeanwhile(old.path);
    if (liveWriter === "refuse") refuseLiveWriter(old, base);
    carrier.carryRows();
    fs.fsyncSync(staged.fd);
    // Nothing from here to the rename waits, which keeps the gap for other writers to microseconds.
    carrier.carryRows();
    const stillInPlace = isSameFile(identityOf(old.fd), identityOf(old.path));
    if (!stillInPlace || sizeOf(old) < carrier.offset) throw changedMeanwhile(old.path);
    staged.renameOver(old.path);
  } catch (error) {
    if (isHeld) discard(holdAs);
    throw error;
  }
}

/**
 * Starts the wait for writers that opened the old file before the rename, so that other work can be done meanwhile.
 * The function that it returns collects their rows, and gives the pids that still hold the file.
 */
export function startDraining(swap: Swap): () => Promise<number[]> {
  swap.carrier.carryRows();
  syncFolderOf(swap.old.path);
  const grace = sleep(GRACE_MS);
  return () => grace.then(() => drain(swap));
}

async function drain({ old, staged, carrier }: Swap): Promise<number[]> {
  const deadline = performance.now() + STALLED_WRITER_MS;
  let writers = writersOf(old);
  while (writers.length > 0 && performance.now() < deadline) {
    carrier.carryRows();
    await sleep(20);
    writers = writersOf(old, writers);
  }
  if (writers.length > 0) carrier.carryRows();
  else carrier.carryEverything();
  fs.fsyncSync(staged.fd);
  return writers;
}

export function refuseLiveWriter(file: OpenFile, base: Fingerprint): void {
  const [pid] = writersOf(file);
  if (pid === undefined && sizeOf(file) <= base.length) return;
  const evidence = pid === undefined ? "has grown since it was read" : `is open for writing in process ${pid}`;
  throw new HarnError("live_writer", `${file.path} ${evidence}; stop its writer and try again`);
}

export function changedMeanwhile(path: string): HarnError {
  return new HarnError("file_changed", `${path} was rewritten by something else meanwhile`);
}
