import { readEvents } from "@ledger/coordination";
import { HarnError } from "@ledger/findings";
import type { Context } from "@ledger/project";
import { unreachable } from "../git/commits.js";
import { lines, type Repository } from "../git/repository.js";
import { addLink, type Checkpoint, emptyCheckpoint, type Judgement } from "../model.js";

export const RECORDED = "checkpoint.recorded";

/** The payload of that event in the coordination ledger. */
export type CommitRecord = {
  version: 1;
  commit: string;
  parent: string | null;
  worktree: string;
  recorded_at: string;
  files: string[];
  /** Those that contributed or may have, and the reviews. Idle sessions are not listed. */
  sessions: RecordedSession[];
  /** The recorded commits whose changes this one repeats. */
  rewrites?: string[];
};

export type RecordedSession = Pick<Judgement, "verdict" | "reason" | "files"> & {
  session_id: string;
  agent: string;
  kind?: "agent_review" | undefined;
  duplicate_of?: string | undefined;
  transcript_path?: string | undefined;
};

export function asRecord(type: string, payload: object): CommitRecord | undefined {
  if (type !== RECORDED) return undefined;
  if ("version" in payload && payload.version === 1) return payload as CommitRecord;
  throw new HarnError("io_error", "the coordination ledger has a commit record of a later version; upgrade harn");
}

/** The commits that our own hook recorded, as checkpoints. One that was rewritten counts while a ref still has it. */
export async function recordedCheckpoints(repository: Repository, env: Context["env"]): Promise<Checkpoint[]> {
  const records = new Map<string, CommitRecord>();
  await readEvents({ env, cwd: repository.path }, ({ event_type, payload }) => {
    const record = asRecord(event_type, payload);
    if (record) records.set(record.commit, record);
  });
  const rewritten = [...records.values()].flatMap(({ rewrites = [] }) => rewrites);
  if (rewritten.length > 0) {
    const present = await repository.run(["rev-list", "--no-walk", "--ignore-missing", "--stdin"], {
      input: lines(rewritten),
    });
    const dead = await unreachable(repository, rewritten, "--all");
    for (const commit of rewritten) if (dead.has(commit) || !present.includes(commit)) records.delete(commit);
  }
  return [...records.values()].map(({ commit, parent, recorded_at, sessions }) => {
    const time = Date.parse(recorded_at);
    const checkpoint = emptyCheckpoint(commit.slice(0, 12), "harn");
    checkpoint.commits = [{ oid: commit, parent: parent ?? undefined, committedAt: time, authoredAt: time, ids: [] }];
    for (const [slot, { verdict, reason, files, ...metadata }] of sessions.entries()) {
      const judgement = { verdict, reason, files };
      addLink(checkpoint, { slot, sessionId: metadata.session_id, metadata, blobs: new Map(), time, judgement });
    }
    return checkpoint;
  });
}
