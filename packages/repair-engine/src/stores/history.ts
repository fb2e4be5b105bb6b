import { type Applied, firstFew, HarnError, idleStep, type Outcome } from "@ledger/findings";
import { requireDirectory } from "@ledger/project";
import { attempt, type RunResult, resultOf } from "./repair.js";
import { eachStore, reasonOf, type Scope } from "./scope.js";

export interface PastRun {
  run: string;
  at: string;
  /** Every step that can be undone has been. */
  undone: boolean;
  /** Newest first. */
  steps: Applied[];
}

export interface History {
  /** Newest first. */
  runs: PastRun[];
  /** The stores whose past could not be read, in words. */
  unchecked: string[];
}

/** The runs that changed these projects, from the receipts and trailers that they left. Writes nothing. */
export async function historyOf(scope: Scope): Promise<History> {
  const steps: Applied[] = [];
  const unchecked = new Set<string>();
  for (const { store, root, options } of eachStore(scope)) {
    try {
      requireDirectory(root);
      steps.push(...inOrder(await store.history(root, options)));
    } catch (error) {
      unchecked.add(reasonOf(error));
    }
  }
  const runs = new Map<string, PastRun>();
  for (const step of steps.sort((a, b) => b.at.localeCompare(a.at))) {
    const run = runs.get(step.run) ?? { run: step.run, at: step.at, undone: false, steps: [] };
    runs.set(step.run, run);
    run.steps.push(step);
  }
  for (const run of runs.values()) run.undone = run.steps.some(({ undone }) => undone) && !run.steps.some(isStanding);
  return { runs: [...runs.values()], unchecked: [...unchecked] };
}

/** A store knows the order of one target's steps better than a clock that may have been set back. */
function inOrder(newestFirst: Applied[]): Applied[] {
  const earliest = new Map<string, string>();
  return newestFirst.map((step) => {
    const later = earliest.get(step.target);
    const at = later !== undefined && later < step.at ? later : step.at;
    earliest.set(step.target, at);
    return { ...step, at };
  });
}

function isStanding({ undone, isUndoable }: Applied): boolean {
  return isUndoable && !undone;
}

export interface UndoOptions extends Scope {
  /** Its id, or the part before or after the dash. By default the latest run that still stands. */
  run?: string | undefined;
  /** Without it, the result is a preview and nothing is written. */
  apply?: boolean | undefined;
}

/** Takes one run back in these projects, and keeps what was added since. */
export async function undoRun(scope: UndoOptions): Promise<RunResult> {
  const { runs, unchecked } = await historyOf(scope);
  if (unchecked.length > 0 && scope.run === undefined)
    throw new HarnError("io_error", `the latest run is unknown, so name one: ${unchecked[0]}`);
  const named = scope.run === undefined ? undefined : findRun(runs, scope.run);
  if (scope.run !== undefined && !named)
    throw new HarnError("bad_argument", `there is no run "${scope.run}" here; "harn history" lists them`);
  for (const { run, steps } of named ? [named] : runs.filter((past) => past.steps.some(isStanding))) {
    const outcomes: Outcome[] = [];
    for (const applied of steps) outcomes.push(await undoStep(applied, scope));
    // One that was put back by hand stands only on paper.
    if (named || outcomes.some(({ status }) => status !== "unchanged")) return resultOf(outcomes, run);
  }
  return resultOf([], null);
}

/** A whole id, or its time or its random part. Less would not do: `harn prune 30` must not name a run. */
export function findRun<Run extends { run: string }>(runs: Run[], typed: string): Run | undefined {
  const matches = runs.filter(({ run }) => run === typed || (typed.length > 5 && run.split("-").includes(typed)));
  const ids = [...new Set(matches.map(({ run }) => run))];
  if (ids.length > 1) throw new HarnError("bad_argument", `"${typed}" fits several runs: ${firstFew(ids)}`);
  return matches[0];
}

async function undoStep(applied: Applied, scope: UndoOptions): Promise<Outcome> {
  const step = idleStep(applied);
  const owner = eachStore(scope).find(({ store, root }) => store.kind === applied.store && root === applied.root);
  if (applied.undone || !owner) return { status: "unchanged", step };
  if (applied.blockedBy) return { status: "refused", step, reason: applied.blockedBy };
  return attempt(step, scope, () => owner.store.undo(applied, { ...owner.options, apply: scope.apply }));
}
