import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import {
  codesOf,
  excerpt,
  type Finding,
  HarnError,
  isAboveNote,
  type Outcome,
  plural,
  type Step,
} from "@ledger/findings";
import { Fingerprinter, type LockedFile, type LockOptions } from "@ledger/jsonl";
import {
  applyLocked,
  type ChangeDetail,
  type FieldChange,
  newRunId,
  outcomeOf,
  planRepair,
  type RepairPlan,
  requireBasis,
  stepOf,
  withRepairLock,
} from "@ledger/repair-engine";
import { actionOf } from "./actions.js";
import { settingFor, type TranscriptOptions } from "./check.js";
import { BEING_WRITTEN, checkTranscript, examine, type FileSetting, type TranscriptReport } from "./check-file.js";
import { TRANSCRIPT_DEFECTS } from "./defects.js";
import { findTranscripts } from "./find.js";
import { liveWriterOf } from "./live-writer.js";
import { checkAll } from "./pool.js";
import { planningRules, verifyingRules } from "./rules.js";
import { pathOfCopy, saveBranch } from "./save-branch.js";
import { saveFiles } from "./stuck/save-files.js";

export interface TranscriptRepairOptions extends TranscriptOptions, LockOptions {
  /** Without it, the result is a preview and nothing is written. */
  apply?: boolean | undefined;
  /** The codes of the repairs that drop content and are wanted, or `all` for those of findings above a note. */
  optIn?: readonly string[] | undefined;
  /** The run that it is part of. By default, one of its own. */
  run?: string | undefined;
  /** That of the step to apply, for one transcript. */
  basis?: string | undefined;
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
  /** For each file, as `harn repair` tells it. */
  outcomes: Outcome[];
}

/** What became of one file, and the details that only this store has. */
type Result = Outcome & Partial<Pick<FileRepair, "changes" | "remaining" | "gone" | "saved_branch" | "reachable">>;

const BOM_BYTES = 3;
const LONGEST_SHOWN = 4096;

export function offeredCodes(): string[] {
  return Object.entries(TRANSCRIPT_DEFECTS).flatMap(([code, { fix }]) => (fix === "opt-in" ? code : []));
}

/** Repairs transcripts through the repair engine's one write path. One file that cannot be repaired stops no other. */
export async function repairTranscripts(options: TranscriptRepairOptions): Promise<TranscriptRepair> {
  const { optIn = [], apply, run = newRunId(options.now) } = options;
  const unknown = optIn.find((code) => code !== "all" && !offeredCodes().includes(code));
  if (unknown)
    throw new HarnError("bad_argument", `the repairs on request are ${offeredCodes().join(", ")}, not "${unknown}"`);
  const { paths, repoRoot } = findTranscripts(options);
  const setting = settingFor(options, repoRoot);

  const repair: TranscriptRepair = { mode: apply ? "apply" : "dry-run", files: [], outcomes: [] };
  for (const report of await checkAll(paths, setting, options.onProgress)) {
    const { path, agent, judged_for, reachable, findings } = report;
    const blindSpot = findings.find(({ code }) => code === "transcript_unchecked")?.message;
    const place = { store: "transcripts", root: repoRoot ?? options.cwd, target: path };
    const idle = { ...stepOf(place, { changes: [], rejected: [], remaining: findings }), blockedBy: blindSpot };
    const inRun = { ...options, run, repoRoot: repoRoot ?? options.repoRoot };
    const { status, step, reason, backup, ...details } = await resultFor(report, idle, setting, inRun);
    const untouched = { reachable, changes: [], remaining: findings.filter(isAboveNote), gone: [], saved_branch: null };
    const action = blindSpot ? "unchecked" : actionOf(status, "would-repair", "repaired");
    const fate = { action, reason: reason ?? step.blockedBy ?? null, backup_path: backup ?? null } as const;
    repair.outcomes.push({ status, step, reason, backup });
    repair.files.push({ path, agent, judged_for, ...untouched, ...details, ...fate });
  }
  return repair;
}

async function resultFor(
  { path, findings }: TranscriptReport,
  idle: Step,
  setting: FileSetting,
  options: TranscriptRepairOptions,
): Promise<Result> {
  const { optIn: asked = [], apply } = options;
  // A rewind is only a note, and `all` must not take the user back to a branch that they left on purpose.
  const optIn = asked.flatMap((code) => (code === "all" ? (idle.offers ?? []) : code));
  const reason =
    idle.blockedBy ?? (apply ? findings.find(({ message }) => message.startsWith(BEING_WRITTEN))?.message : undefined);
  if (reason) return { status: "refused", step: idle, reason };
  if (!findings.some((finding) => isWanted(finding, optIn))) return outcomeOf(idle);
  try {
    const work = (locked?: LockedFile) => repairFile(idle, setting, { ...options, optIn }, locked);
    return await (apply ? withRepairLock(path, options, work) : work());
  } catch (error) {
    if (!(error instanceof HarnError)) throw error;
    return { status: "refused", step: { ...idle, blockedBy: error.message }, reason: error.message };
  }
}

function isWanted({ code, fix }: Finding, optIn: readonly string[]): boolean {
  return fix === "safe" || (fix === "opt-in" && optIn.includes(code));
}

/** Only what the repair needs is returned, so that the nodes are freed before the result is read to verify it. */
async function decide(path: string, setting: FileSetting, optIn: readonly string[]) {
  const fingerprinter = new Fingerprinter();
  const control = { onChunk: (chunk: Buffer) => fingerprinter.add(chunk) };
  const { report, reading, outcome, diagnosis, client } = await examine(path, setting, control, optIn);
  const { inspector, ...framing } = reading;
  const writer = liveWriterOf(path, inspector, setting);
  return { ...framing, report, outcome, diagnosis, client, writer, sha256: fingerprinter.finish().sha256 };
}

/** A preview, unless the file is `locked`. */
async function repairFile(
  idle: Step,
  setting: FileSetting,
  options: TranscriptRepairOptions,
  locked?: LockedFile,
): Promise<Result> {
  const { target: path, store, root } = idle;
  const { optIn = [], signal, onProgress, now } = options;
  const { report, outcome, diagnosis, client, writer, ...reading } = await decide(path, setting, optIn);
  const { copy, reachable } = outcome;
  const wanted = report.findings.filter((finding) => isWanted(finding, optIn));
  const remaining = report.findings.filter((finding) => isAboveNote(finding) && !isWanted(finding, optIn));
  if (outcome.obstacle)
    return { status: "unchanged", step: idle, reason: `it was left alone, since ${outcome.obstacle}` };
  // Another repair held the lock first.
  if (wanted.length === 0) return { status: "unchanged", step: { ...idle, remaining: codesOf(remaining) }, remaining };
  const changes: FileRepair["changes"] = [];
  const onChange = ({ line, codes, fields, salvage, added, removed }: ChangeDetail) => {
    const wholeLines = [
      ...removed.map((before) => ({ path: [], before, after: null })),
      ...added.map((after) => ({ path: [], before: null, after })),
    ];
    changes.push({ line, codes, fields: [...fields, ...wholeLines].map(abridged), salvage });
  };
  const plan = await planRepair(path, planningRules([...outcome.problems, ...(diagnosis?.problems ?? [])]), {
    ...options,
    salvage: true,
    onChange,
  });
  if (outcome.isPaginated || reading.blindSpot || reading.sha256 !== plan.base.sha256)
    throw new HarnError("file_changed", "it changed while it was being read");
  if (reading.hasBom && reading.format?.refusesBom) {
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
  // The diagnosis says more exactly what its edits take out.
  const diagnosed = new Set<string>(diagnosis?.loses.length ? diagnosis.issues.map(({ code }) => code) : []);
  const told = plan.changes.map(({ drops, ...change }) =>
    change.codes.every((code) => diagnosed.has(code)) ? change : { ...change, drops },
  );
  const planned = stepOf({ store, root, target: path }, { ...plan, changes: told, remaining });
  planned.loses.unshift(...(diagnosis?.loses ?? []));
  const gain = reachable && reachable.after_repair !== reachable.now;
  const summary = [
    plan.changes.length > 0 ? planned.summary : "repair it",
    report.stuck && diagnosis?.isFreed
      ? "so that the API takes the session again"
      : gain && `so that resume sees ${plural(reachable.after_repair, "message")} instead of ${reachable.now}`,
    saved &&
      `and save the ${saved.holds} branch as a session of its own: ${reading.format?.client.resume} ${saved.session_id}`,
  ];
  const blockedBy = writer && `${writer}; close the session and try again`;
  const step = { ...planned, summary: summary.filter(Boolean).join(", "), fixes: codesOf(wanted), optIn, blockedBy };
  const details = { changes, gone, remaining, reachable, saved_branch: saved };
  if (!locked) return { ...outcomeOf(step), ...details, reason: writer };
  if (blockedBy) throw new HarnError("live_writer", blockedBy);
  await requireBasis(locked, options.basis);

  // First, so that at no moment is the branch one that no session loads.
  const sha256 = copy && (await saveBranch(path, copy));
  const created = saved && sha256 ? [{ name: basename(saved.path), sha256 }] : [];
  const circumstances = { optIn: [], damage: [], size: sizeAfter(plan), clientVersion: client.version };
  let hasIssues = false;
  const rules = verifyingRules(circumstances, outcome.sent?.after ?? [], (issues) => {
    hasIssues = issues.length > 0;
  });
  let isRepaired = false;
  try {
    const content = reading.format?.content;
    if (content && diagnosis) await saveFiles(path, content, diagnosis.saved, created);
    const note = { run: options.run, project: options.repoRoot, summary: step.summary, created };
    const applied = await applyLocked(locked, plan, rules, { signal, onProgress, note, now: now && (() => now) });
    isRepaired = applied.ok;
    if (!applied.ok) return { ...outcomeOf(step, applied), changes, gone };
    // One change can uncover another fault, so what is left is read off the result.
    const left = hasIssues ? (await checkTranscript(path, setting)).findings.filter(isAboveNote) : [];
    const { remaining: codes, offers } = stepOf(step, { ...plan, remaining: left });
    return { ...outcomeOf({ ...step, remaining: codes, offers }, applied), ...details, remaining: left };
  } finally {
    for (const { name } of isRepaired ? [] : created) fs.rmSync(join(dirname(locked.path), name), { force: true });
  }
}

/** A report must not hold a second copy of every screenshot. The backup has them whole. */
function abridged(field: FieldChange): FieldChange {
  const { before } = field;
  if (before === null) return field;
  // A copy, since a slice would keep its whole line alive.
  return {
    ...field,
    before: Buffer.from(excerpt(before, before.length > LONGEST_SHOWN ? 200 : LONGEST_SHOWN)).toString(),
  };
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
