import type { DefectTable, Finding } from "@ledger/findings";
import type { Context } from "@ledger/project";
import type { RunOptions } from "@ledger/repair-engine";
import type { StoreReport } from "@ledger/report";
import type { SessionIndex } from "@ledger/transcripts";

export interface ExamineOptions extends RunOptions, Context {
  /** Also gather what the HTML report draws. */
  forPage?: boolean;
  /** Projects within this one that are checked on their own. */
  nested?: string[];
  /** Its git refs are checked with another worktree of the same bare repository. */
  sharesRefs?: boolean;
  index?: SessionIndex;
}

export interface Examination extends Omit<StoreReport, "kind" | "status"> {
  /** Commands to run, in order. */
  next: string[];
  /** Part of it could not be read, so it is not known to be sound. */
  isUnchecked?: boolean;
  /** There is none, and that is worth saying. */
  isAbsent?: boolean;
}

/** One kind of record. Adding it to `STORES` adds it to doctor, explain and the demo. */
export interface Store {
  kind: string;
  /** Its defect tables, by heading. */
  defects: Record<string, DefectTable>;
  /** Where it is expected, to name when it cannot be examined. */
  pathIn(root: string): string;
  /** The command that previews the repair of a defect, or of one finding of it, where there is one. */
  previewOf(finding: Pick<Finding, "code" | "fix"> & Partial<Finding>): string | undefined;
  /** Undefined when the project has no such store. */
  examine(root: string, options: ExamineOptions): Promise<Examination | undefined>;
  /** Writes a small damaged store, and returns the command lines that mend it. */
  buildDemo(root: string, env: Context["env"]): Promise<string[][]>;
}
