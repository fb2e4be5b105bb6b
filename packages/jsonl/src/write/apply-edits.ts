import { HarnError } from "@ledger/findings";
import { forEachChunk, type OpenFile, type ReadControl, type Span } from "../read/file.js";
import { type Rewrite, type RewriteResult, rewrite } from "./rewrite.js";
import type { StagedFile } from "./staged-file.js";
import type { LockedFile } from "./write-access.js";

/** Replaces a span of the file's bytes with `text`, as UTF-8. */
export interface ByteEdit extends Span {
  text: string;
  /** Written in place of `text`, where that is no text. */
  bytes?: Buffer;
}

export interface EditJob extends Omit<Rewrite, "operation" | "undoes" | "fill"> {
  /** In order and disjoint. */
  edits: Iterable<ByteEdit>;
  /** By default a repair. A plain restore passes over a backfill, and keeps its rows as appended since. */
  operation?: "repair" | "backfill";
}

/** Applies byte edits under the guarantees of the one write path. */
export function applyEdits(file: LockedFile, job: EditJob): Promise<RewriteResult> {
  return rewrite(file, {
    ...job,
    operation: job.operation ?? "repair",
    fill: (backup, staged, control) => copyEdited(backup, staged, job, control),
  });
}

async function copyEdited(source: OpenFile, staged: StagedFile, job: EditJob, control: ReadControl): Promise<void> {
  const edits = job.edits[Symbol.iterator]();
  let edit = edits.next();
  let position = 0;
  const copyChunk = (chunk: Buffer, offset: number) => {
    const chunkEnd = offset + chunk.length;
    for (; !edit.done && !(edit.value.start > chunkEnd); edit = edits.next()) {
      const { start, end, text, bytes } = edit.value;
      if (!(position <= start && start <= end && end <= job.base.length)) throw misplaced(edit.value);
      staged.write(chunk.subarray(position - offset, start - offset));
      staged.write(bytes ?? Buffer.from(text));
      position = end;
    }
    if (position >= chunkEnd) return;
    staged.write(chunk.subarray(position - offset));
    position = chunkEnd;
  };
  await forEachChunk(source, { start: 0, end: job.base.length }, copyChunk, control);
  if (job.base.length === 0) copyChunk(Buffer.alloc(0), 0);
  if (!edit.done) throw misplaced(edit.value);
}

function misplaced({ start, end }: Span): HarnError {
  return new HarnError("bad_argument", `the edit of bytes ${start} to ${end} is out of order or outside the file`);
}
