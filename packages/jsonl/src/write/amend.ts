// For a small change that its caller can take back without a backup.
import fs from "node:fs";
import { type OpenFile, sizeOf } from "../read/file.js";
import { Fingerprinter, startsWith } from "../read/fingerprint.js";
import type { ByteEdit } from "./apply-edits.js";
import { type Receipt, readReceipts, saveReceipt } from "./receipt.js";
import { StagedFile, syncFolderOf } from "./staged-file.js";
import { changedMeanwhile } from "./swap.js";
import type { LockedFile } from "./write-access.js";

/**
 * Makes one edit, whole or not at all, and keeps the file's times. The receipts that describe the file follow the
 * edit, so that their backups can still be restored. If it is killed between the two, the same call puts that right.
 */
export async function amendFile(file: LockedFile, edit: ByteEdit): Promise<void> {
  const { size, atimeMs, mtimeMs } = fs.fstatSync(file.fd);
  const text = Buffer.from(edit.text);
  const followed: [Receipt, Receipt][] = [];
  await StagedFile.with(file, async (staged) => {
    await staged.copy(file, { start: 0, end: edit.start });
    staged.write(text);
    await staged.copy(file, { start: edit.end, end: size });
    await staged.seal();
    fs.futimesSync(staged.fd, atimeMs / 1000, mtimeMs / 1000);
    for (const receipt of readReceipts(file.path).known) {
      if (receipt.written.length < edit.end || !(await startsWith(file, receipt.written))) continue;
      const hash = new Fingerprinter();
      await hash.read(staged, receipt.written.length + text.length - (edit.end - edit.start));
      followed.push([receipt, { ...receipt, written: hash.finish() }]);
    }
    try {
      for (const [, receipt] of followed) await saveReceipt(file, receipt);
      if (hasChanged(file, size)) throw changedMeanwhile(file.path);
      staged.renameOver(file.path);
    } catch (error) {
      for (const [receipt] of followed) await saveReceipt(file, receipt).catch(() => {});
      throw error;
    }
    syncFolderOf(file.path);
  });
}

function hasChanged(file: OpenFile, size: number): boolean {
  return sizeOf(file) !== size || fs.statSync(file.path).ino !== fs.fstatSync(file.fd).ino;
}
