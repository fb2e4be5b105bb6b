// An amend, a squash, a rebase or a cherry-pick makes a new commit of work that is already on record.
import { type Commit, type FileChange, readChanges, unreachable } from "../git/commits.js";
import type { Objects } from "../git/objects.js";
import type { Repository } from "../git/repository.js";
import { rankOf } from "../model.js";
import { CLOCK_SLACK_MS, once } from "../rule/rule.js";
import { addedDigests, digestOf, printsOf } from "./prints.js";
import type { CommitRecord, FilePrint, RecordedSession, Records, SharedRecord } from "./recorded.js";

const RECORDS_SEARCHED = 50;

export interface Git {
  repository: Repository;
  objects: Objects;
}

/** These records as a team gets them. One whose commit git has dropped since has no prints. */
export async function asShared(records: CommitRecord[], { repository, objects }: Git): Promise<SharedRecord[]> {
  const listing = records.map(({ commit }) => `${commit}\n`).join("");
  const present =
    listing && (await repository.run(["rev-list", "--no-walk", "--ignore-missing", "--stdin"], { input: listing }));
  const commits = records.map(({ commit, parent }) => ({
    oid: commit,
    parent: parent ?? undefined,
    committedAt: 0,
    authoredAt: 0,
    ids: [],
  }));
  const here = new Set(present.split("\n"));
  const changes = listing
    ? await readChanges(
        repository,
        commits.filter(({ oid }) => here.has(oid)),
      )
    : undefined;
  const shared: SharedRecord[] = [];
  for (const [at, { commit, recorded_at, sessions }] of records.entries()) {
    const prints = await printsOf(objects, changes?.get(commits[at] as Commit) ?? new Map());
    const told = sessions.map(({ transcript_path: _, ...session }) => ({
      ...session,
      files: session.files.map(digestOf),
    }));
    shared.push({ version: 1, commit, recorded_at, sessions: told, prints });
  }
  return shared;
}

/** The session's entry in a record, with those of the commit's files that its hashes stand for. */
export function spelledOut(session: RecordedSession, files: Iterable<string>): RecordedSession {
  return { ...session, files: [...files].filter((file) => session.files.includes(digestOf(file))) };
}

/** The recorded commits, outside the history of `head`, whose changes it repeats, and the sessions behind those changes. */
export async function rewrittenBy(
  head: Commit,
  changes: Map<string, FileChange>,
  { own, shared }: Pick<Records, "own" | "shared">,
  git: Git,
): Promise<{ commits: string[]; sessions: RecordedSession[] }> {
  const digests = new Map([...changes.keys()].map((file) => [digestOf(file), file]));
  const similar = [
    ...[...own.values()].filter(({ files }) => files.some((file) => changes.has(file))),
    ...[...shared.values()].filter(({ prints }) => Object.keys(prints).some((digest) => digests.has(digest))),
  ].filter(({ recorded_at }) => Date.parse(recorded_at) <= head.committedAt + CLOCK_SLACK_MS);
  const latest = similar.sort((a, b) => a.recorded_at.localeCompare(b.recorded_at)).slice(-RECORDS_SEARCHED);
  const earlier = await inHistoryOf(
    head,
    latest.map(({ commit }) => commit),
    git.repository,
  );
  const olds = latest.filter(({ commit }) => !earlier.has(commit));
  const printed = [
    ...olds.filter((old) => "prints" in old),
    ...(await asShared(
      olds.filter((old) => "files" in old),
      git,
    )),
  ];

  const addedTo = once(async (change: FileChange) => new Set(await addedDigests(git.objects, change)));
  const repeats = async (change: FileChange, { blob, lines }: FilePrint) => {
    if (change.after === blob) return true;
    const added = await addedTo(change);
    return lines.some((line) => added.has(line));
  };
  const found = { commits: [] as string[], sessions: [] as RecordedSession[] };
  for (const { commit, prints, sessions } of printed) {
    const repeated: string[] = [];
    for (const [digest, print] of Object.entries(prints)) {
      const file = digests.get(digest);
      if (file && (await repeats(changes.get(file) as FileChange, print))) repeated.push(file);
    }
    if (repeated.length === 0) continue;
    found.commits.push(commit);
    for (const [at, session] of sessions.entries()) {
      const { files } = spelledOut(session, repeated);
      if (files.length > 0 || session.files.length === 0)
        found.sessions.push({ ...(own.get(commit)?.sessions[at] ?? session), files });
    }
  }
  return found;
}

async function inHistoryOf(head: Commit, commits: string[], repository: Repository): Promise<Set<string>> {
  if (commits.length === 0) return new Set();
  const [present, outside] = await Promise.all([
    repository.run(["rev-list", "--no-walk", "--ignore-missing", ...commits, "--"]),
    unreachable(repository, commits, head.oid),
  ]);
  return new Set(commits.filter((commit) => present.includes(commit) && !outside.has(commit)));
}

/** One entry for each session. What a session did for this very commit counts before what it inherits. */
export function withInherited(own: RecordedSession[], inherited: RecordedSession[]): RecordedSession[] {
  const byId = new Map<string, RecordedSession>();
  for (const session of [...inherited, ...own]) {
    const known = byId.get(session.session_id) ?? session;
    const files = [...new Set([...known.files, ...session.files])].sort();
    const spans = new Map([...(known.spans ?? []), ...(session.spans ?? [])].map((span) => [span.join(), span]));
    byId.set(session.session_id, {
      ...(rankOf(known) > rankOf(session) ? known : session),
      files,
      spans: [...spans.values()],
    });
  }
  // The last slot is a checkpoint's nominal owner.
  return [...byId.values()].sort((a, b) => rankOf(a) - rankOf(b));
}
