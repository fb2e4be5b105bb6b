import { type Finding, HarnError, plural } from "@ledger/findings";
import { applyPlan, type ChangeDetail, planRepair, type RepairPlan } from "@ledger/repair-engine";
import { settingFor, type TranscriptOptions } from "./check.js";
import { examine, type FileSetting, type TranscriptReport } from "./check-file.js";
import { TRANSCRIPT_DEFECTS } from "./defects.js";
import { findTranscripts } from "./find.js";
import { liveWriterOf } from "./live-writer.js";
import { checkAll } from "./pool.js";
import { rulesFor } from "./rules.js";

export interface TranscriptRepairOptions extends TranscriptOptions {
  /** Without it, the result is a preview and nothing is written. */
  apply?: boolean | undefined;
  /** The codes of the repairs that drop content and are wanted. */
  optIn?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}

export interface FileRepair extends Pick<TranscriptReport, "path" | "agent" | "reachable"> {
  /** `refused` while a writer may be live. `rolled-back` when the result failed verification. */
  action: "unchanged" | "would-repair" | "repaired" | "refused" | "rolled-back" | "unchecked";
  reason: string | null;
  changes: Pick<ChangeDetail, "line" | "codes" | "fields" | "salvage">[];
  /** What is still wrong afterwards. */
  remaining: Finding[];
  /** What no repair can bring back. */
  gone: string[];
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
    throw new HarnError("bad_argument", `the repairs on request are ${offered.join(" and ")}, not "${unknown}"`);
  const { paths, repoRoot } = findTranscripts(options);
  const setting = settingFor(options, repoRoot);
  const isWanted = ({ code, fix }: Finding) => fix === "safe" || (fix === "opt-in" && optIn.includes(code));

  const files: FileRepair[] = [];
  for (const { path, agent, reachable, findings } of await checkAll(paths, setting, options.onProgress)) {
    const reason = findings.find(({ code }) => code === "transcript_unchecked")?.message ?? null;
    const remaining = findings.filter(({ severity }) => severity !== "note");
    const untouched: FileRepair = {
      path,
      agent,
      reachable,
      action: reason ? "unchecked" : "unchanged",
      reason,
      changes: [],
      remaining,
      gone: [],
      backup_path: null,
    };
    const isBeingWritten = findings.find(
      ({ code, fix, severity }) => code === "torn_tail" && fix === "none" && severity === "note",
    );
    if (isBeingWritten && apply) files.push({ ...untouched, action: "refused", reason: isBeingWritten.message });
    else if (!findings.some(isWanted)) files.push(untouched);
    else {
      const repaired = await repairFile(path, setting, options).catch((error: unknown): Partial<FileRepair> => {
        if (!(error instanceof HarnError)) throw error;
        return { action: "refused", reason: error.message };
      });
      const left =
        repaired.action === "repaired" || repaired.action === "would-repair"
          ? remaining.filter((finding) => !isWanted(finding))
          : remaining;
      files.push({ ...untouched, ...repaired, remaining: left });
    }
  }
  return { mode: apply ? "apply" : "dry-run", files };
}

async function repairFile(
  path: string,
  setting: FileSetting,
  options: TranscriptRepairOptions,
): Promise<Partial<FileRepair>> {
  const { optIn = [], apply, signal, onProgress } = options;
  const { reading, outcome } = await examine(path, setting);
  const { rules, planned } = rulesFor(optIn, reading.damage);
  const changes: FileRepair["changes"] = [];
  const onChange = ({ line, codes, fields, salvage, added, removed }: ChangeDetail) => {
    const wholeLines = [
      ...removed.map((before) => ({ path: [], before, after: null })),
      ...added.map((after) => ({ path: [], before: null, after })),
    ];
    changes.push({ line, codes, fields: [...fields, ...wholeLines], salvage });
  };
  const plan = await planRepair(path, rules, { salvage: true, optIn, onChange, signal, onProgress });
  if (outcome.isPaginated || reading.blindSpot || reading.size !== plan.base.length)
    throw new HarnError("file_changed", "it changed while it was being read");
  if (reading.hasBom && reading.inspector?.agent === "codex") {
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
    ...(planned()?.gone ?? []),
  ];
  const writer = liveWriterOf(path, reading.inspector, setting);
  if (!apply) return { action: "would-repair", changes, gone, reason: writer ?? null };
  if (writer) throw new HarnError("live_writer", `${writer}; close the session and try again`);
  const { ok, backupPath, verification } = await applyPlan(plan, rules, { signal, onProgress });
  const reason = verification.unexpected[0]?.message ?? null;
  return { action: ok ? "repaired" : "rolled-back", reason, changes, gone, backup_path: backupPath };
}

// Or the client's next append would be glued on. An edit that reaches the end has brought its own line break.
function endWithNewline({ edits, base: { length } }: RepairPlan): void {
  const last = edits.at(-1);
  if (last?.end !== length || (last.text !== "" && !last.text.endsWith("\n")))
    edits.push({ start: length, end: length, text: "\n" });
}
