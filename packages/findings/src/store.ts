// The contract between a store and the engine. All that is said about stores in general is written once, above it.
import type { DefectTable, Finding } from "./finding.js";

export interface Progress {
  phase: "read" | "backup" | "write" | "verify";
  /** Bytes, within the phase. */
  done: number;
  total: number;
}

export interface StoreOptions {
  cwd: string;
  env: Readonly<Record<string, string | undefined>>;
  now?: (() => Date) | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
  /** The codes of the opt-in repairs that are wanted. `all` stands for those of every finding above a note. */
  optIn?: readonly string[] | undefined;
  /** Who approved the steps that need it. */
  approval?: string | undefined;
  /** Also gather what the HTML report draws. */
  forPage?: boolean | undefined;
  /** With `forPage`, also the first prompt of each session that the report names. */
  withPrompts?: boolean | undefined;
  /** Projects within this one that are dealt with on their own. */
  nested?: readonly string[] | undefined;
  /** Its git refs are dealt with in another worktree of the same bare repository. */
  sharesRefs?: boolean | undefined;
}

export interface Examination {
  path: string;
  summary: string;
  findings: Finding[];
  /** Commands for what `harn repair` does not do, in order. */
  next?: string[];
  /** `harn repair` would do nothing about these findings, whatever their `fix` says. */
  isBlocked?: boolean;
  /** Part of it could not be read, so it is not known to be sound. */
  isUnchecked?: boolean;
  /** There is none, and that is worth saying. */
  isAbsent?: boolean;
}

/** One change to one target, which is made whole or not at all. Plain data. */
export interface Step {
  store: string;
  root: string;
  target: string;
  summary: string;
  /** The codes that it clears. A step with none only reports what remains. */
  fixes: string[];
  /** The codes above a note that it leaves. */
  remaining: string[];
  /** Those of `remaining` that have an opt-in repair. */
  offers?: string[];
  /** What the target will no longer hold, in words. */
  loses: string[];
  isUndoable: boolean;
  /** Why it cannot be applied now, or could not be planned. */
  blockedBy?: string | undefined;
  /** The commands to run in its place, or once it is applied, after it. */
  next?: string[];
  /** What `apply` needs to plan it again: the opt-in codes, and the state of the target. */
  optIn?: readonly string[];
  basis?: string;
}

export interface Outcome {
  status: "unchanged" | "previewed" | "applied" | "refused" | "rolled_back";
  step: Step;
  /** Why it was refused or rolled back. */
  reason?: string | undefined;
  backup?: string | undefined;
}

/** A step that took effect, as its receipt or trailer tells. */
export interface Applied extends Pick<Step, "store" | "root" | "target" | "summary" | "isUndoable" | "blockedBy"> {
  /** Tells it from the target's other steps. */
  id: string;
  run: string;
  at: string;
  undone: boolean;
}

export interface Run extends StoreOptions {
  /** It goes into each receipt and trailer, so history needs no journal of its own. */
  id: string;
}

/** The half of a store that only reads. */
export interface Checker {
  kind: string;
  /** Its defect tables, by heading. */
  defects: Record<string, DefectTable>;
  /** Undefined when the project has no such store. */
  check(root: string, options: StoreOptions): Promise<Examination | undefined>;
  /** Where it is expected, to name when it cannot be examined. By default the root. */
  pathIn?(root: string): string;
  /** The command that previews the repair of a defect. By default `harn repair`. */
  previewOf?(finding: Pick<Finding, "code" | "fix"> & Partial<Finding>): string | undefined;
  /** The things that a finding is about, each of which must be accepted. By default the text of its line, or its message. */
  partsOf?(finding: Finding): string[];
}

/** One kind of record. A method may throw: the engine reports that as a refusal, and goes on with the other stores. */
export interface Store extends Checker {
  /** Reads only. A sound store has no steps. */
  plan(root: string, options: StoreOptions): Promise<Step[]>;
  /** Plans again under its lock, and refuses if the target has changed. */
  apply(step: Step, run: Run): Promise<Outcome>;
  /** Reads only. The steps of one target come newest first. */
  history(root: string, options: StoreOptions): Promise<Applied[]>;
  undo(applied: Applied, options: StoreOptions & { apply?: boolean | undefined }): Promise<Outcome>;
  /** The JSON Lines files that have backups beside them, for `harn prune`. */
  backedUp?(root: string, options: StoreOptions): string[];
}

/** A step that fixes and loses nothing. */
export function idleStep({ store, root, target, summary }: Pick<Step, "store" | "root" | "target" | "summary">): Step {
  return { store, root, target, summary, fixes: [], remaining: [], loses: [], isUndoable: false };
}
