import type { JsonObject } from "@ledger/findings";
import type { Message } from "@ledger/transcripts";
import type { Commit, FileChange } from "./git/commits.js";
import type { TreeEntry } from "./git/repository.js";
import type { Layout, StoreRef } from "./store/refs.js";

export type Verdict = "contributed" | "not-contributed" | "unknown";

export interface Judgement {
  verdict: Verdict;
  reason: string;
  /** The files that it is known to have edited for this commit. */
  files: string[];
}

/** One session in one slot of a checkpoint. */
export interface Link {
  checkpoint: Checkpoint;
  slot: number;
  sessionId: string;
  metadata: JsonObject;
  /** The slot's files by name, each with its blob. */
  blobs: Map<string, string>;
  /** When it was made, for the rule. */
  time: number;
  /** The first `count` of `messages`, which it shares with the later copies that extend it. */
  copy?: { messages: Message[]; count: number; bytes: number } | undefined;
  /** `unavailable` is a blob that a partial clone lacks, which is no damage. */
  transcript: "read" | "absent" | "unavailable" | "unreadable";
  hashMismatch?: boolean;
  judgement: Judgement;
}

export interface Checkpoint {
  id: string;
  /** `harn` is our own coordination ledger. */
  store: Layout | "harn";
  /** Each ref that holds a part of it, the one with its metadata first. */
  parts: { ref: StoreRef; folder: string; entries: TreeEntry[] }[];
  /** The refs of other layouts that have the same id. */
  alsoIn: string[];
  /** The root summary, as text and parsed. */
  summaryText?: string | undefined;
  summary: JsonObject;
  /** By slot. */
  links: Link[];
  damage: string[];
  /** Some of its metadata is not in this clone. */
  isIncomplete: boolean;
  commits: Commit[];
  /** Undefined when no commit is found that carries only this id. */
  changes?: Map<string, FileChange[]>;
  /** No commit fits it well. */
  isDoubtful?: boolean;
  /** The commits that name it, and are other work. Undefined until its commits have been read. */
  strangers?: Commit[];
}

export function emptyCheckpoint(id: string, store: Checkpoint["store"], parts: Checkpoint["parts"] = []): Checkpoint {
  return { id, store, parts, alsoIn: [], summary: {}, links: [], damage: [], isIncomplete: false, commits: [] };
}

const RANKS: Verdict[] = ["not-contributed", "unknown", "contributed"];

export const rankOf = ({ verdict }: Pick<Judgement, "verdict">): number => RANKS.indexOf(verdict);

/** One link for each session. Of a session with several slots, the one that gives it most credit. */
export function linksOnce({ links }: Checkpoint): Link[] {
  const best = new Map<string, Link>();
  for (const link of links)
    if (rankOf(link.judgement) >= rankOf((best.get(link.sessionId) ?? link).judgement)) best.set(link.sessionId, link);
  return [...best.values()];
}

/** One whose transcript is yet to be read. */
export function addLink(checkpoint: Checkpoint, link: Omit<Link, "checkpoint" | "transcript">): void {
  checkpoint.links.push({ ...link, checkpoint, transcript: "absent" });
}

export function checkpointsOf(links: Link[]): Checkpoint[] {
  return [...new Set(links.map(({ checkpoint }) => checkpoint))];
}
