import fs from "node:fs";
import { type Finding, HarnError, plural } from "@ledger/findings";
import { Fingerprinter } from "@ledger/jsonl";
import { applyPlan, type ChangeDetail, planRepair, type RepairPlan } from "@ledger/repair-engine";
import { settingFor, type TranscriptOptions } from "./check.js";
import { BEING_WRITTEN, checkTranscript, examine, type FileSetting, type TranscriptReport } from "./check-file.js";
import { TRANSCRIPT_DEFECTS } from "./defects.js";
import { findTranscripts } from "./find.js";
import { liveWriterOf } from "./live-writer.js";
import { checkAll } from "./pool.js";
import { planningRules, verifyingRules } from "./rules.js";
import { pathOfCopy, saveBranch } from "./save-branch.js";

export interface TranscriptRepairOptions extends TranscriptOptions {
  /** Without it, the result is a preview and nothing is written. */
  apply?: boolean | undefined;
  /** The codes of the repairs that drop content and are wanted. */
  optIn?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}

export interface FileRepair extends Pick<TranscriptReport, "path" | "agent" | "judged_for" | "reachable"> {
  /** `refused` while a writer may be live. `rolled-back` when the result failed verification. */
  action: "unchanged" | "would-repair" | "repaired" | "refused" | "rolled-back" | "unchecked";
  reason: string | null;
  changes: Pick<ChangeDetail, "line" | "codes" | "fields" | "salvage">[];
  /** What is still wrong afterwards. */
  remaining: Finding[];
  /** What no repair can bring back. */
  gone: string[];
  /** Of two branches, the one that resume will not load: the one that it loaded before, or the other. */
  saved_branch: { session_id: string; path: string; holds: "former" | "other" } | null;
  backup_path: string | null;
}

export interface TranscriptRepair {
  mode: "dry-run" | "apply";
  files: FileRepair[];
}

const BOM_BYTES = 3;

/** Repairs transcripts through the repair engine's one write path. One file that cannot be repaired stops no other. */
export async function repairTranscripts(options: TranscriptRepairOptions): Promise<TranscriptRepair> {
  const { optIn = [], apply } = options;
  const offered = Object.entries(TRANSCRIPT_DEFECTS).flatMap(([code, { fix }]) => (fix === "opt-in" ? code : []));
  const unknown = optIn.find((code) => !offered.includes(code));
  if (unknown)
    throw new HarnError("bad_argument", `the repairs on request are ${offered.join(", ")}, not "${unknown}"`);
  const { paths, repoRoot } = findTranscripts(options);
  const setting = settingFor(options, repoRoot);

  const files: FileRepair[] = [];
  for (const { path, agent, judged_for, reachable, findings } of await checkAll(paths, setting, options.onProgress)) {
    const reason = findings.find(({ code }) => code === "transcript_unchecked")?.message ?? null;
    const remaining = findings.filter(({ severity }) => severity !== "note");
    const untouched: FileRepair = {
      path,
      agent,
      judged_for,
      reachable,
      action: reason ? "unchecked" : "unchanged",
      reason,
      changes: [],
      remaining,
      gone: [],
      saved_branch: null,
      backup_path: null,
    };
    const isBeingWritten = findings.find(({ message }) => message.startsWith(BEING_WRITTEN));
    if (isBeingWritten && apply) files.push({ ...untouched, action: "refused", reason: isBeingWritten.message });
    else if (!findings.some((finding) => isWanted(finding, optIn))) files.push(untouched);
    else {
      const repaired = await repairFile(path, setting, options).catch((error: unknown): Partial<FileRepair> => {
        if (!(error instanceof HarnError)) throw error;
        return { action: "refused", reason: error.message };
      });
      files.push({ ...untouched, ...repaired });
    }
  }
  return { mode: apply ? "apply" : "dry-run", files };
}

function isWanted({ code, fix }: Finding, optIn: readonly string[]): boolean {
  return fix === "safe" || (fix === "opt-in" && optIn.includes(code));
}

/** Only what the repair needs is returned, so that the nodes are freed before the result is read to verify it. */
async function decide(path: string, setting: FileSetting, optIn: readonly string[]) {
  const fingerprinter = new Fingerprinter();
  const control = { onChunk: (chunk: Buffer) => fingerprinter.add(chunk) };
  const { report, reading, outcome, client } = await examine(path, setting, control, optIn);
  const { inspector, ...framing } = reading;
  const writer = liveWriterOf(path, inspector, setting);
  return { ...framing, report, outcome, client, writer, sha256: fingerprinter.finish().sha256 };
}

async function repairFile(
  path: string,
  setting: FileSetting,
  options: TranscriptRepairOptions,
): Promise<Partial<FileRepair>> {
  const { optIn = [], apply, signal, onProgress } = options;
  const { report, outcome, client, writer, ...reading } = await decide(path, setting, optIn);
  const { copy, reachable } = outcome;
  if (outcome.obstacle) return { action: "unchanged", reason: `it was left alone, since ${outcome.obstacle}` };
  const changes: FileRepair["changes"] = [];
  const onChange = ({ line, codes, fields, salvage, added, removed }: ChangeDetail) => {
    const wholeLines = [
      ...removed.map((before) => ({ path: [], before, after: null })),
      ...added.map((after) => ({ path: [], before: null, after })),
    ];
    changes.push({ line, codes, fields: [...fields, ...wholeLines], salvage });
  };
  const plan = await planRepair(path, planningRules(outcome.problems), {
    salvage: true,
    optIn,
    onChange,
    signal,
    onProgress,
  });
  if (outcome.isPaginated || reading.blindSpot || reading.sha256 !== plan.base.sha256)
    throw new HarnError("file_changed", "it changed while it was being read");
  if (reading.hasBom && report.agent === "codex") {
    plan.edits.unshift({ start: 0, end: BOM_BYTES, text: "" });
    changes.unshift({ line: 1, codes: ["bom"], fields: [], salvage: undefined });
  }
  if (!reading.endsInNewline) endWithNewline(plan);

  const setAside = changes.filter(({ salvage }) => salvage?.rejectedBytes);
  const gone = [
    ...setAside.map(
      ({ line, salvage }) =>
        `whatever the ${plural(salvage?.rejectedBytes ?? 0, "unreadable byte")} on line ${line} stood for`,
    ),
    ...outcome.gone,
  ];
  const saved = copy ? { session_id: copy.sessionId, path: pathOfCopy(path, copy), holds: copy.holds } : null;
  const remaining = report.findings.filter((finding) => finding.severity !== "note" && !isWanted(finding, optIn));
  const planned = { changes, gone, remaining, reachable, saved_branch: saved };
  if (!apply) return { ...planned, action: "would-repair", reason: writer ?? null };
  if (writer) throw new HarnError("live_writer", `${writer}; close the session and try again`);

  // First, so that at no moment is the branch one that no session loads.
  const isCopyNew = copy !== undefined && (await saveBranch(path, copy));
  const circumstances = { optIn: [], damage: [], size: sizeAfter(plan), clientVersion: client.version };
  let hasIssues = false;
  const rules = verifyingRules(circumstances, outcome.sent?.after ?? [], (issues) => {
    hasIssues = issues.length > 0;
  });
  let isRepaired = false;
  try {
    const { ok, backupPath, verification } = await applyPlan(plan, rules, { signal, onProgress });
    isRepaired = ok;
    const reason = verification.unexpected[0]?.message ?? null;
    // One change can uncover another fault, so what is left is read off the result.
    const left = ok && hasIssues ? (await checkTranscript(path, setting)).findings : [];
    const done = ok ? { ...planned, remaining: left.filter(({ severity }) => severity !== "note") } : { changes, gone };
    return { ...done, action: ok ? "repaired" : "rolled-back", reason, backup_path: backupPath };
  } finally {
    if (saved && isCopyNew && !isRepaired) fs.rmSync(saved.path, { force: true });
  }
}

function sizeAfter({ base, edits }: RepairPlan): number {
  return edits.reduce((size, { start, end, text }) => size + Buffer.byteLength(text) - (end - start), base.length);
}

// Or the client's next append would be glued on. An edit that reaches the end has brought its own line break.
function endWithNewline({ edits, base: { length } }: RepairPlan): void {
  const last = edits.at(-1);
  if (last?.end !== length || (last.text !== "" && !last.text.endsWith("\n")))
    edits.push({ start: length, end: length, text: "\n" });
}
