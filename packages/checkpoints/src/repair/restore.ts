import { HarnError } from "@ledger/findings";
import { type Options, openRepository } from "../analysis.js";
import type { Repository, TreeEntry } from "../git/repository.js";
import { folderOf } from "../store/read.js";
import { findStoreRefs, type StoreRef } from "../store/refs.js";
import { REPAIR_TRAILER } from "./repair.js";
import { fingerprint, type MovedRef, type Rewrites, refuseCheckedOut, rewriteStore } from "./write.js";

export interface CheckpointRestore {
  ok: boolean;
  mode: "dry-run" | "apply";
  /** The id of the repair; null when none is left to undo. */
  repair: string | null;
  checkpoints: string[];
  refs: MovedRef[];
}

const RESTORE_TRAILER = "Harn-Restore: v1";

/** Undoes the latest repair that still stands, with a new commit. Checkpoints added since stay. */
export async function restoreCheckpoints(
  options: Options & { apply?: boolean | undefined },
): Promise<CheckpointRestore> {
  const repository = await openRepository(options);
  const all = await findStoreRefs(repository);
  const refs = all.filter((ref) => all.find(({ localName }) => localName === ref.localName) === ref);
  const input = refs.map(({ name }) => `${name}\n`).join("");
  const args = [
    "log",
    "--stdin",
    "--no-show-signature",
    "--grep=^Harn-Re",
    "--format=%H %S %(trailers:only,separator=%x20)",
  ];
  const log = refs.length > 0 ? await repository.run(args, { input }) : "";
  const repairs = [...log.matchAll(new RegExp(String.raw`^(\w+) (\S+) ${REPAIR_TRAILER} (\S+)`, "gm"))];
  const standing = repairs.filter(([, , , id]) => !log.includes(`${RESTORE_TRAILER} ${id}`));
  // An id starts with its time.
  const latest =
    standing
      .map(([, , , id]) => id)
      .sort()
      .at(-1) ?? null;

  const rewrites: Rewrites = new Map();
  for (const [, commit = "", name] of standing.filter(([, , , id]) => id === latest)) {
    const ref = refs.find((known) => known.name === name) as StoreRef;
    rewrites.set(ref, await foldersBefore(repository, ref, commit));
  }
  const ids = [...rewrites].flatMap(([ref, folders]) =>
    [...folders.keys()].map((folder) => ref.id ?? folder.replaceAll("/", "")),
  );
  const report: CheckpointRestore = {
    ok: true,
    mode: options.apply ? "apply" : "dry-run",
    repair: latest,
    checkpoints: [...new Set(ids)],
    refs: [...rewrites.keys()].map(({ localName, commit }) => ({ ref: localName, from: commit, to: null })),
  };
  if (!options.apply || latest === null) return report;
  refuseCheckedOut(rewrites.keys());
  const moves = await rewriteStore(
    repository,
    rewrites,
    `Put back the links that a repair removed\n\n${RESTORE_TRAILER} ${latest}\n`,
  );
  return { ...report, ok: moves !== undefined, refs: moves ?? [] };
}

/** The folders that a repair changed, as they were before it. */
async function foldersBefore(repository: Repository, ref: StoreRef, repair: string): Promise<Map<string, TreeEntry[]>> {
  const byFolder = async (commit: string) => {
    const folders = new Map<string, TreeEntry[]>();
    for (const entry of await repository.listTree(commit)) {
      const folder = folderOf(ref, entry.path);
      if (folder !== undefined)
        folders.set(folder, [...(folders.get(folder) ?? []), { ...entry, path: entry.path.slice(folder.length) }]);
    }
    return folders;
  };
  const [before, after, now] = [await byFolder(`${repair}^`), await byFolder(repair), await byFolder(ref.commit)];
  const printOf = (folders: typeof before, folder: string) => fingerprint(folders.get(folder) ?? []);
  const changed = [...before].filter(([folder]) => printOf(before, folder) !== printOf(after, folder));
  const edited = changed.find(([folder]) => printOf(after, folder) !== printOf(now, folder));
  if (edited)
    throw new HarnError(
      "bad_target",
      `${ref.name}:${edited[0]} has changed since the repair, and undoing that would lose the change`,
    );
  return new Map(changed);
}
