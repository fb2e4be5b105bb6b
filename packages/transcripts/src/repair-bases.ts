// The part of a fork's repair that falls to the files that it builds on.
import type { LockedFile, LockOptions } from "@ledger/jsonl";
import {
  type ApplyOptions,
  type ApplyResult,
  type FileProblem,
  type PlanOptions,
  withRepairLock,
} from "@ledger/repair-engine";
import { type Code, TRANSCRIPT_DEFECTS } from "./defects.js";
import { applyEdits, type Decision, type Edits, planEdits, shareOf } from "./edits.js";
import type { Outcome } from "./inspector.js";
import { NO_RULES } from "./rules.js";
import { onBehalfOf } from "./summaries.js";

interface BaseFile extends Pick<Decision, "path" | "reading" | "sha256"> {
  writer: string | undefined;
}

export interface BaseEdits extends BaseFile {
  edits: Edits;
}

/** A file from which the fork takes no harm is left alone, whatever else is wrong with it. */
export async function planBases(
  bases: BaseFile[],
  problems: FileProblem<Code>[],
  outcome: Outcome,
  options: PlanOptions,
): Promise<BaseEdits[]> {
  const planned: BaseEdits[] = [];
  const isMade = ({ code }: FileProblem<Code>) =>
    TRANSCRIPT_DEFECTS[code].fix === "safe" || options.optIn?.includes(code);
  for (const base of bases) {
    const share = shareOf(base.path, problems, outcome);
    if (share.problems.some(isMade) || base.reading.hasBom || outcome.harmfulInBases?.get(base.path)?.size)
      planned.push({ ...base, edits: await planEdits({ ...base, ...share }, options) });
  }
  return planned;
}

/** Each gets a backup and a receipt of its own, in the fork's run. Returns the last result, or the first that failed. */
export async function applyBases(
  bases: BaseEdits[],
  fork: string,
  freed: string | undefined,
  options: ApplyOptions & LockOptions,
): Promise<ApplyResult | undefined> {
  const note = { ...options.note, created: [], summary: onBehalfOf(fork) + (freed ? `, ${freed}` : "") };
  let result: ApplyResult | undefined;
  for (const { path, edits } of bases) {
    const apply = (locked: LockedFile) => applyEdits(locked, edits, NO_RULES, { ...options, note });
    if (result?.ok !== false) result = await withRepairLock(path, options, apply);
  }
  return result;
}
