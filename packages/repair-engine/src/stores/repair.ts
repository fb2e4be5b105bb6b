import { HarnError, idleStep, type Outcome, type Step } from "@ledger/findings";
import { requireDirectory } from "@ledger/project";
import { outcomeOf } from "../engine/step.js";
import { eachStore, isStore, reasonOf, type Scope } from "./scope.js";

export type StepResult = Step & Omit<Outcome, "step">;

export interface RunResult {
  /** No step was refused or rolled back. */
  ok: boolean;
  /** Null when a repair changed nothing, or there is none to undo. */
  run: string | null;
  steps: StepResult[];
}

export interface RepairOptions extends Scope {
  /** Without it, the result is a preview and nothing is written. */
  apply?: boolean | undefined;
  /** Those of an earlier preview, to apply in place of a new plan. */
  steps?: readonly Step[] | undefined;
}

export interface RepairResult extends RunResult {
  /** In a preview: for each target with an opt-in repair, the step that includes it. */
  offers: Step[];
}

export function newRunId(now = new Date()): string {
  const random = process.getBuiltinModule("node:crypto").randomBytes(3).toString("hex");
  return `${now.toISOString().replace(/[-:]|\.\d+/g, "")}-${random}`;
}

/** Previews every repair of every store, or makes them as one run. Each step is atomic; the run is not. */
export async function repairStores(options: RepairOptions): Promise<RepairResult> {
  const stores = options.stores.filter(isStore);
  requireOptIns(options);
  const { steps, offers } = options.steps ? { steps: options.steps, offers: [] } : await planAll(options);
  const id = newRunId(options.now?.());
  const outcomes: Outcome[] = [];
  for (const step of steps) {
    const { blockedBy, fixes, root } = step;
    const store = stores.find(({ kind }) => kind === step.store);
    const place = options.projects.find((project) => project.root === root);
    if (blockedBy && (options.apply || fixes.length === 0))
      outcomes.push({ status: "refused", step, reason: blockedBy });
    else if (!options.apply || fixes.length === 0 || !store) outcomes.push(outcomeOf(step));
    else outcomes.push(await attempt(step, options, () => store.apply(step, { ...options, ...place, id })));
  }
  return { ...resultOf(outcomes, outcomes.some(({ status }) => status === "applied") ? id : null), offers };
}

function requireOptIns({ stores, optIn = [] }: Scope): void {
  const defects = stores.flatMap((store) => Object.values(store.defects)).flatMap((table) => Object.entries(table));
  const offered = new Set(defects.flatMap(([code, { fix }]) => (fix === "opt-in" ? code : [])));
  const unknown = optIn.find((code) => code !== "all" && !offered.has(code));
  if (unknown !== undefined)
    throw new HarnError("bad_argument", `the opt-in repairs are all, ${[...offered].join(", ")}, not "${unknown}"`);
}

async function planAll(scope: RepairOptions): Promise<{ steps: Step[]; offers: Step[] }> {
  const [steps, offers]: [Step[], Step[]] = [[], []];
  for (const { store, root, options } of eachStore(scope)) {
    try {
      requireDirectory(root);
      const planned = await store.plan(root, options);
      const offering = new Set(planned.flatMap((step) => (step.offers?.length && !scope.apply ? step.target : [])));
      const optIn = [...(options.optIn ?? []), "all"];
      const fuller = offering.size > 0 ? await store.plan(root, { ...options, optIn }) : [];
      steps.push(...planned);
      offers.push(...fuller.filter(({ target, fixes }) => offering.has(target) && fixes.length > 0));
    } catch (error) {
      scope.signal?.throwIfAborted();
      const blockedBy = reasonOf(error);
      const place = { store: store.kind, root, target: store.pathIn?.(root) ?? root, summary: "it could not be read" };
      // A project that is not there is said once, and not for each store.
      if (steps.at(-1)?.blockedBy !== blockedBy) steps.push({ ...idleStep(place), blockedBy });
    }
  }
  return { steps, offers };
}

/** One step that fails stops no other. After an interrupt, the rest are refused. */
export async function attempt(step: Step, { signal }: Scope, work: () => Promise<Outcome>): Promise<Outcome> {
  try {
    signal?.throwIfAborted();
    return await work();
  } catch (error) {
    return { status: "refused", step, reason: reasonOf(error) };
  }
}

export function resultOf(outcomes: Outcome[], run: string | null): RunResult {
  const ok = outcomes.every(({ status }) => status !== "refused" && status !== "rolled_back");
  const steps = outcomes.map(({ step, status, reason, backup }) => ({ ...step, status, reason, backup }));
  return { ok, run, steps };
}
