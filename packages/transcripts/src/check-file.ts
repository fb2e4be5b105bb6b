import fs from "node:fs";
import { join } from "node:path";
import { bySeverity, type Finding, HarnError } from "@ledger/findings";
import type { ReadControl, ScanOptions } from "@ledger/jsonl";
import { type Context, isWithin } from "@ledger/project";
import { severityIn } from "./claude/healed.js";
import { type Code, TRANSCRIPT_DEFECTS } from "./defects.js";
import { startFolderIn } from "./find.js";
import { claudeHome, retentionDays } from "./homes.js";
import type { Agent, Issue, Outcome } from "./inspector.js";
import { liveWriterOf } from "./live-writer.js";
import { type Reading, readTranscript } from "./read-file.js";

export interface TranscriptReport {
  path: string;
  agent: Agent | null;
  session_id: string | null;
  /** Of the client that wrote its last record. */
  version: string | null;
  status: "ok" | "warn" | "alert" | "unchecked";
  findings: Finding<Code>[];
  /** The messages that resume is predicted to see. Only for Claude Code. */
  reachable?: Outcome["reachable"];
  /** The rejected request that the session ends on. */
  stuck: NonNullable<Outcome["stuck"]> | null;
  /** When Claude Code's retention setting deletes it. */
  expires_at: string | null;
}

/** Plain data, since it crosses to other threads. */
export interface FileSetting extends Pick<Context, "cwd" | "env"> {
  now: number;
  /** By default, each session has that of the project it started in. */
  retentionDays: number | undefined;
}

const DAY_MS = 86_400_000;
const WARNING_DAYS = 7;
const FRAMING: Code[] = ["torn_tail", "glued", "nul"];

/** Never throws for a file that cannot be read: that one is unchecked. */
export async function checkTranscript(
  path: string,
  setting: FileSetting,
  control?: ReadControl,
): Promise<TranscriptReport> {
  try {
    // Nearly every file is sound, which its structure alone shows. Any other is read again with its text decoded.
    const { report, outcome } = await examine(path, setting, { ...control, asLatin1: true });
    const isPlain = report.findings.every(({ code }) => code === "no_final_newline" || code === "expires_soon");
    return isPlain && !outcome.stuck ? report : (await examine(path, setting)).report;
  } catch (error) {
    if (!(error instanceof HarnError)) throw error;
    return unchecked(path, error.message);
  }
}

function unchecked(path: string, message: string): TranscriptReport {
  const findings = [findingOf(path, { code: "transcript_unchecked", message })];
  return {
    path,
    agent: null,
    session_id: null,
    version: null,
    status: "unchecked",
    findings,
    stuck: null,
    expires_at: null,
  };
}

export async function examine(path: string, setting: FileSetting, control?: ScanOptions) {
  const reading = await readTranscript(path, control);
  const { inspector, blindSpot, size } = reading;
  if (!inspector && size > 0)
    throw new HarnError(
      "io_error",
      blindSpot?.message ??
        `it has no record of Claude Code or Codex${reading.damage[0] ? `; line ${reading.damage[0].line}: ${reading.damage[0].message}` : ""}`,
    );
  const outcome = inspector?.finish([], reading.damage) ?? { issues: [], problems: [], gone: [] };
  // A record that could not be read may be the very parent or result that seems to be missing.
  const isBlind = blindSpot?.message.includes("over the limit");
  const issues: (Omit<Issue, "line"> & { line?: number })[] = [
    ...framingIssues(path, reading, outcome, setting),
    ...outcome.issues.filter(
      ({ code }) => !isBlind || !/chain_break|unanswered_call|orphan_result|no_header|stale_preserved/.test(code),
    ),
  ].sort((a, b) => a.line - b.line);
  if (outcome.stuck && issues.every(({ severity }) => severity === "note"))
    issues.push({ code: "stuck_on_error", ...outcome.stuck });
  if (blindSpot) issues.push({ code: "transcript_unchecked", ...blindSpot });
  if (!reading.endsInNewline && reading.damage.length === 0)
    issues.push({ code: "no_final_newline", message: "the file does not end in a line break" });

  const days = isWithin(join(claudeHome(setting), "projects"), path)
    ? (setting.retentionDays ?? retentionDays(setting, startFolderIn(path)))
    : undefined;
  const expiry = days === undefined ? undefined : fs.statSync(path).mtimeMs + days * DAY_MS;
  if (expiry !== undefined && expiry - setting.now < WARNING_DAYS * DAY_MS) {
    const when = expiry < setting.now ? "at its next start" : `from ${new Date(expiry).toISOString().slice(0, 10)}`;
    issues.push({
      code: "expires_soon",
      message: `Claude Code will delete it ${when}, as cleanupPeriodDays is ${days}`,
    });
  }
  const isFrozen = outcome.isPaginated || reading.isCompressed || blindSpot !== undefined;
  const findings = issues.map((issue) => findingOf(path, isFrozen ? { ...issue, fix: "none" } : issue));
  const worst = findings.toSorted(bySeverity)[0]?.severity ?? "note";
  const report: TranscriptReport = {
    path,
    agent: inspector?.agent ?? null,
    session_id: inspector?.sessionId ?? null,
    version: inspector?.version ?? null,
    status: worst === "note" ? (blindSpot ? "unchecked" : "ok") : worst,
    findings,
    reachable: isBlind ? undefined : outcome.reachable,
    stuck: outcome.stuck ?? null,
    expires_at: expiry === undefined || expiry > 8e15 ? null : new Date(expiry).toISOString(),
  };
  return { report, reading, outcome };
}

function framingIssues(
  path: string,
  { damage, hasBom, inspector }: Reading,
  { isPaginated }: Outcome,
  setting: FileSetting,
): Issue[] {
  const isClaude = inspector?.agent === "claude-code";
  const issues = damage.map(({ line, cause, message }): Issue => {
    const code = FRAMING.find((known) => known === cause) ?? "bad_line";
    const writer = code === "torn_tail" ? liveWriterOf(path, inspector, setting) : undefined;
    if (writer)
      return {
        code,
        line,
        message: `the last record is still being written: ${writer}`,
        severity: "note",
        fix: "none",
      };
    const frozen = isPaginated ? "; the rollout is paginated, so harn never resizes it" : "";
    return {
      code,
      line,
      message: message.replace(/; the record looks whole.*/, "") + frozen,
      severity: isClaude ? severityIn(inspector.version, code) : undefined,
    };
  });
  const bom: Issue = {
    code: "bom",
    line: 1,
    message: "the file starts with a byte order mark",
    ...(isClaude && { severity: "note", fix: "none" }),
  };
  return hasBom ? [bom, ...issues] : issues;
}

function findingOf(
  path: string,
  { code, line, message, severity, fix }: Omit<Issue, "line"> & { line?: number },
): Finding<Code> {
  const defect = TRANSCRIPT_DEFECTS[code];
  return { code, severity: severity ?? defect.severity, path, line, message, fix: fix ?? defect.fix };
}
