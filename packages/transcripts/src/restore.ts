import fs from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { HarnError, type JsonObject, shellCommand } from "@ledger/findings";
import { scanRows, withFile } from "@ledger/jsonl";
import { restoreFile } from "@ledger/repair-engine";
import type { TranscriptOptions } from "./check.js";
import { findTranscripts } from "./find.js";
import { liveWriterOf } from "./live-writer.js";
import { isRecord, readTranscript } from "./read-file.js";

export interface TranscriptRestoreOptions extends TranscriptOptions {
  apply?: boolean | undefined;
  /** A backup of the one transcript that is named. By default, that of each file's latest repair. */
  from?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface FileRestore {
  path: string;
  action: "unchanged" | "would-restore" | "restored" | "refused" | "rolled-back";
  reason: string | null;
  from: string | null;
  /** Appended since the repair. */
  kept_lines: number;
  backup_path: string | null;
}

export interface TranscriptRestore {
  mode: "dry-run" | "apply";
  files: FileRestore[];
}

/** Undoes each transcript's latest repair, and keeps what was appended since. Files without a backup are left out. */
export async function restoreTranscripts(options: TranscriptRestoreOptions): Promise<TranscriptRestore> {
  const { apply = false, from, signal } = options;
  const [target = ""] = options.targets ?? [];
  if (from !== undefined && target.endsWith(".jsonl") && !fs.existsSync(resolve(options.cwd, target)))
    throw new HarnError(
      "not_found",
      `${target} is gone, so there is no repair to undo; this brings it back: ${shellCommand("cp", "--", from, target)}`,
    );
  const { paths } = findTranscripts(options);
  if (from !== undefined && paths.length !== 1)
    throw new HarnError("bad_argument", "--from needs exactly one transcript");
  const folders = new Set(paths.filter((path) => fs.existsSync(path)).map((path) => dirname(fs.realpathSync(path))));
  const backedUp = new Set(
    [...folders].flatMap((folder) => fs.readdirSync(folder).flatMap((name) => /^(.*)\.bak-/.exec(name)?.[1] ?? [])),
  );

  const files: FileRestore[] = [];
  for (const path of paths.filter(
    (each) => from !== undefined || (fs.existsSync(each) && backedUp.has(basename(fs.realpathSync(each)))),
  )) {
    const untouched = { path, reason: null, from: null, kept_lines: 0, backup_path: null };
    try {
      const writer = apply ? liveWriterOf(path, (await readTranscript(path)).inspector, options) : undefined;
      if (writer) throw new HarnError("live_writer", `${writer}; close the session and try again`);
      const preview = await restoreFile(path, { liveWriter: "refuse" }, { from, signal });
      if (preview.from !== null && preview.keptLines > 0) await refuseToCutOff(path, preview.from, preview.keptLines);
      const result = apply ? await restoreFile(path, { liveWriter: "refuse" }, { apply, from, signal }) : preview;
      const done = result.applied?.rollback === null ? "restored" : "rolled-back";
      const action = result.from === null ? "unchanged" : apply ? done : "would-restore";
      files.push({
        ...untouched,
        action,
        from: result.from,
        kept_lines: result.keptLines,
        backup_path: result.applied?.backupPath ?? null,
      });
    } catch (error) {
      if (!(error instanceof HarnError)) throw error;
      files.push({ ...untouched, action: "refused", reason: error.message });
    }
  }
  return { mode: apply ? "apply" : "dry-run", files };
}

/** The turns that were appended since may hang from a record that the repair added or renamed. */
async function refuseToCutOff(path: string, backup: string, appended: number): Promise<void> {
  const [now, then] = [await linksIn(path), await linksIn(backup)];
  const later = now.slice(-appended);
  const lasting = new Set([...then, ...later].map(({ uuid }) => uuid));
  const present = new Set(now.map(({ uuid }) => uuid));
  if (later.some(({ parentUuid }) => parentUuid && present.has(parentUuid) && !lasting.has(parentUuid)))
    throw new HarnError(
      "file_changed",
      `the session has gone on from a record that the repair added, so undoing it would make resume forget all before those turns; ${backup} is the file as it was`,
    );
}

async function linksIn(path: string): Promise<JsonObject[]> {
  const links: JsonObject[] = [];
  const row = ({ value: { uuid, parentUuid } }: { value: JsonObject }) => links.push({ uuid, parentUuid });
  await withFile(path, (file) => scanRows(file, { row, damage: ({ records }) => records.forEach(row) }, { isRecord }));
  return links;
}
