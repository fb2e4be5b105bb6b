// An amend, a squash, a rebase or a cherry-pick makes a new commit of work that is already on record.
import { addedLines, type Commit, type FileChange, readChanges, unreachable } from "../git/commits.js";
import type { Objects } from "../git/objects.js";
import type { Repository } from "../git/repository.js";
import { MIN_LINE_LENGTH } from "../rule/rule.js";
import type { CommitRecord, RecordedSession } from "./recorded.js";

const RECORDS_SEARCHED = 50;

/** The recorded commits, outside the history of `head`, whose changes it repeats, and the sessions behind those changes. */
export async function rewrittenBy(
  head: Commit,
  changes: Map<string, FileChange>,
  records: CommitRecord[],
  { repository, objects }: { repository: Repository; objects: Objects },
): Promise<{ commits: string[]; sessions: RecordedSession[] }> {
  const similar = records.filter(({ files }) => files.some((file) => changes.has(file))).slice(-RECORDS_SEARCHED);
  const outside = await unreachable(
    repository,
    similar.map(({ commit }) => commit),
    head.oid,
  );
  const olds = similar
    .filter(({ commit }) => outside.has(commit))
    .map((record) => ({ ...head, oid: record.commit, parent: record.parent ?? undefined, record }));
  const oldChanges = olds.length > 0 ? await readChanges(repository, olds) : undefined;

  const found = { commits: [] as string[], sessions: [] as RecordedSession[] };
  for (const old of olds) {
    const repeated = new Set<string>();
    for (const [file, change] of oldChanges?.get(old) ?? []) {
      if (await repeats(changes.get(file), change, objects)) repeated.add(file);
    }
    if (repeated.size === 0) continue;
    found.commits.push(old.oid);
    for (const session of old.record.sessions) {
      const files = session.files.filter((file) => repeated.has(file));
      if (files.length > 0 || session.files.length === 0) found.sessions.push({ ...session, files });
    }
  }
  return found;
}

async function repeats(fresh: FileChange | undefined, old: FileChange, objects: Objects): Promise<boolean> {
  if (!fresh || fresh.after === old.after) return fresh !== undefined;
  const added = await addedLines(objects, [fresh]);
  return [...((await addedLines(objects, [old])) ?? [])].some(
    (line) => line.length >= MIN_LINE_LENGTH && added?.has(line),
  );
}

/** One entry for each session. What a session did for this very commit counts before what it inherits. */
export function withInherited(own: RecordedSession[], inherited: RecordedSession[]): RecordedSession[] {
  const rank = ({ verdict }: RecordedSession) => ["not-contributed", "unknown", "contributed"].indexOf(verdict);
  const byId = new Map<string, RecordedSession>();
  for (const session of [...inherited, ...own]) {
    const known = byId.get(session.session_id) ?? session;
    const files = [...new Set([...known.files, ...session.files])].sort();
    byId.set(session.session_id, { ...(rank(known) > rank(session) ? known : session), files });
  }
  // The last slot is a checkpoint's nominal owner.
  return [...byId.values()].sort((a, b) => rank(a) - rank(b));
}
