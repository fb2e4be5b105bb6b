import type { Defect, DefectTable, Finding } from "@ledger/findings";
import type { Context } from "@ledger/project";
import type { RunOptions } from "@ledger/repair-engine";

export interface Examination {
  path: string;
  summary: string;
  findings: Finding[];
  /** Commands to run, in order. */
  next: string[];
  /** Part of it could not be read, so it is not known to be sound. */
  isUnchecked?: boolean;
}

/** One kind of record. Adding it to `STORES` adds it to doctor, explain and the demo. */
export interface Store {
  kind: string;
  /** Its defect tables, by heading. */
  defects: Record<string, DefectTable>;
  /** Where it is expected, to name when it cannot be examined. */
  pathIn(root: string): string;
  /** The command that lists all its findings. */
  listCommand?: string;
  /** The command that previews a defect's repair, where there is one. */
  previewOf(code: string, defect: Defect): string | undefined;
  /** Undefined when the project has no such store. */
  examine(root: string, options: RunOptions & Context): Promise<Examination | undefined>;
  /** Writes a small damaged store, and returns the command lines that mend it. */
  buildDemo(root: string, env: Context["env"]): Promise<string[][]>;
}
