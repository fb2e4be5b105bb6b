import type { JsonObject, Severity } from "@ledger/findings";
import type { FileProblem, Row } from "@ledger/repair-engine";
import { ClaudeInspector } from "./claude/inspector.js";
import { CodexInspector } from "./codex/inspector.js";
import type { Code } from "./defects.js";

export type Agent = "claude-code" | "codex";

export interface Issue {
  code: Code;
  line: number;
  message: string;
  /** Where it is not the table's. */
  severity?: Severity | undefined;
  fix?: "none" | undefined;
}

export interface DamagedLine {
  line: number;
  /** Its unreadable part looks like the marker of a compaction or a `/clear`. */
  hidesFreshStart: boolean;
}

export interface Outcome {
  issues: Issue[];
  /** For the repair engine: the edits, and what they leave. */
  problems: FileProblem<Code>[];
  /** The messages that resume is predicted to see, as it is and with its chain mended. */
  reachable?: { now: number; after_repair: number };
  /** The live history as it is, and the uuids that the edits drop on purpose. */
  live?: { before: string[]; dropped: Set<string> };
  stuck?: { line: number; message: string } | undefined;
  /** What no repair can bring back. */
  gone: string[];
  /** Other files hold byte offsets into it. */
  isPaginated?: boolean;
}

/** Sees a transcript's records in order, and keeps only what its rules need of each. */
export interface Inspector {
  readonly agent: Agent;
  sessionId: string | undefined;
  /** Of the latest record that has one. */
  version: string | undefined;
  lastTimestamp: unknown;
  visit(row: Row): void;
  finish(optIn: readonly string[], damage: readonly DamagedLine[]): Outcome;
}

const CLAUDE_NOTES =
  /^(?:summary|file-history-snapshot|queue-operation|last-prompt|permission-mode|(?:custom|ai)-title|pr-link)$/;

/** Undefined for a record that is not known to be either agent's. */
export function inspectorFor(record: JsonObject): Inspector | undefined {
  if (typeof record.type !== "string") return undefined;
  if ("payload" in record) return new CodexInspector();
  const isNode = "uuid" in record && ("parentUuid" in record || "sessionId" in record);
  return isNode || CLAUDE_NOTES.test(record.type) ? new ClaudeInspector() : undefined;
}
