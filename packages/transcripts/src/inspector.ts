import type { FixKind, Severity } from "@ledger/findings";
import type { FileProblem, Row } from "@ledger/repair-engine";
import type { Code } from "./defects.js";
import type { Rejection } from "./stuck/content.js";

export interface Issue {
  code: Code;
  line: number;
  message: string;
  /** Where it is not the table's. */
  severity?: Severity | undefined;
  fix?: FixKind | undefined;
}

export interface DamagedLine {
  line: number;
  /** Its unreadable part looks like the marker of a compaction or a `/clear`. */
  hidesFreshStart: boolean;
  isNotUtf8?: boolean;
  /** The record that the line begins with, which a lenient reader finds. */
  first?: { start: number; behind: "nothing" | "zeros" } | undefined;
}

/** What a verdict depends on besides the records. */
export interface Circumstances {
  optIn: readonly string[];
  damage: readonly DamagedLine[];
  size: number;
  /** Of the client that will resume the file. */
  clientVersion: string;
}

/** A branch of the session that a repair saves as a session of its own. */
export interface BranchCopy {
  sessionId: string;
  /** The branch that resume loaded before the repair, or the other, which it cannot be made to load. */
  holds: "former" | "other";
  /** Its records, by where they start in the file. */
  links: Map<number, { uuid: string; parentUuid: string | null }>;
}

export interface Outcome {
  issues: Issue[];
  /** The damaged lines that cost the client something. It gets past the others. */
  harmfulLines: ReadonlySet<number>;
  /** For the repair engine: the edits. */
  problems: FileProblem<Code>[];
  /** How many messages resume sends, as the file is and once it is repaired. */
  reachable?: { now: number; after_repair: number } | undefined;
  /** How many that are in the file it has lost, and gets back from a plain repair. */
  forgotten: number;
  /** The uuids of those messages, for the repair to be verified against. */
  sent?: Record<"now" | "after", string[]>;
  /** Why the repair would leave the client with less than it has, and so is not made. */
  obstacle?: string | undefined;
  copy?: BranchCopy | undefined;
  rejection?: Rejection | undefined;
  /** What no repair can bring back. */
  gone: string[];
  /** Other files hold byte offsets into it. */
  isPaginated?: boolean;
}

/** Sees a transcript's records in order, and keeps only what its rules need of each. */
export interface Inspector {
  sessionId: string | undefined;
  /** Of the latest record that has one. */
  version: string | undefined;
  lastTimestamp: unknown;
  visit(row: Row): void;
  finish(circumstances: Circumstances): Outcome;
}
