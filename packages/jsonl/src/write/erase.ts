// The one write that keeps no backup, for taking out what must not stay on disk.
import fs from "node:fs";
import { explainSystemError, HarnError } from "@ledger/findings";
import { type OpenFile, readSpan, sizeOf, withFile } from "../read/file.js";
import { type Fingerprint, Fingerprinter, startsWith } from "../read/fingerprint.js";
import { type Receipt, readReceipts, saveReceipt } from "./receipt.js";
import { discard, identityOf, isSameFile, sidecarPath } from "./sidecars.js";
import { StagedFile, syncFolderOf, writeAll } from "./staged-file.js";
import { changedMeanwhile, refuseLiveWriter } from "./swap.js";

export interface Erasure {
  path: string;
  /** What the file is to hold. Each call gives the same bytes. */
  bytes(): AsyncIterable<Buffer>;
  /** Every byte stays at its offset, as it does not in a compressed file. */
  keepsOffsets: boolean;
}

/** Always the same, so that the next erasure removes what a killed one left. */
export const ERASING = "erasing";

/**
 * Replaces the file at `target` and the backups beside it, each whole or not at all. The caller holds its lock.
 * The receipts change first: after a kill, the same erasure makes the remaining files fit them.
 */
export async function erase(target: string, erasures: Erasure[]): Promise<void> {
  await foretellInReceipts(target, erasures);
  for (const erasure of erasures)
    await withFile(erasure.path, (file) =>
      replace(file, erasure).catch((error: unknown) =>
        Promise.reject(explainSystemError(error, `rewrite ${file.path}`)),
      ),
    );
}

async function replace(file: OpenFile, { bytes, keepsOffsets }: Erasure): Promise<void> {
  const before = fs.fstatSync(file.fd);
  discard(sidecarPath(file.path, "harn-tmp", ERASING));
  const stageAndSwap = async (staged: StagedFile) => {
    for await (const chunk of bytes()) staged.write(chunk);
    const written = await staged.seal();
    if (!(await startsWith(staged, written)))
      throw new HarnError("io_error", `the new ${file.path} did not read back as it was written`);
    // Agents sort and delete their sessions by this time.
    fs.futimesSync(staged.fd, before.atimeMs / 1000, before.mtimeMs / 1000);
    refuseLiveWriter(file, { length: before.size, sha256: "" });
    const isAsRead =
      fs.fstatSync(file.fd).mtimeMs === before.mtimeMs && (!keepsOffsets || written.length === before.size);
    if (!isAsRead || !isSameFile(identityOf(file.fd), identityOf(file.path))) throw changedMeanwhile(file.path);
    staged.renameOver(file.path);
    syncFolderOf(file.path);
    // From a writer that opened the old file in the instant before the rename.
    writeAll(staged.fd, readSpan(file, { start: before.size, end: Math.max(before.size, sizeOf(file)) }));
  };
  await StagedFile.with(file, stageAndSwap, ERASING);
}

/** Only a hash that is right today is replaced, so a damaged backup does not become a good one. */
async function foretellInReceipts(target: string, erasures: Erasure[]): Promise<void> {
  const { known } = readReceipts(target);
  if (known.length === 0) return;
  const lengths = [...new Set(known.flatMap(({ before, written }) => [before.length, written.length]))];
  lengths.sort((a, b) => a - b);
  const successors = new Map<string, Map<string, Fingerprint>>();
  for (const erasure of erasures) successors.set(erasure.path, await successorsIn(erasure, lengths));
  const successorOf = (old: Fingerprint, paths: string[]) =>
    paths.map((path) => successors.get(path)?.get(old.sha256)).find(Boolean) ?? old;

  for (const receipt of known) {
    const [backup, held] = [sidecarPath(target, "bak", receipt.id), sidecarPath(target, "held", receipt.id)];
    const before = successorOf(receipt.before, [backup, held]);
    // What a rewrite wrote is in the file, or in the backup of a later one.
    const written = successorOf(receipt.written, [target, ...successors.keys()]);
    if (before === receipt.before && written === receipt.written) continue;
    const carried = { ...receipt.carried, replaced: receipt.carried.replaced + before.length - receipt.before.length };
    const changed: Receipt = { ...receipt, before, written, carried };
    await withFile(sidecarPath(target, "receipt", receipt.id), ({ fd }) =>
      saveReceipt({ path: target, fd }, changed).catch((error: unknown) =>
        Promise.reject(explainSystemError(error, `write the receipts of ${target}`)),
      ),
    );
  }
}

/** From the hash of each of the file's starts to what that start will be. */
function successorsIn({ path, bytes, keepsOffsets }: Erasure, lengths: number[]): Promise<Map<string, Fingerprint>> {
  return withFile(path, async (file) => {
    const successors = new Map<string, Fingerprint>();
    const [old, next] = [new Fingerprinter(), new Fingerprinter()];
    const note = async (length: number) => {
      await old.read(file, length);
      successors.set(old.clone().finish().sha256, next.clone().finish());
    };
    const waiting = keepsOffsets ? [...lengths] : [];
    let offset = 0;
    for await (let chunk of bytes()) {
      while ((waiting[0] ?? Infinity) <= offset + chunk.length) {
        const length = waiting.shift() as number;
        next.add(chunk.subarray(0, length - offset));
        [chunk, offset] = [chunk.subarray(length - offset), length];
        await note(length);
      }
      next.add(chunk);
      offset += chunk.length;
    }
    if (!keepsOffsets) await note(sizeOf(file));
    return successors;
  });
}
