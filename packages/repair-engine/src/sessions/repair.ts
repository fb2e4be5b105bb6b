import type { JsonObject } from "@ledger/findings";
import { withFile, withWriteAccess } from "@ledger/jsonl";
import { sessionIdOf } from "@ledger/ledger-schema";
import { type ApplyOptions, applyLocked } from "../engine/apply.js";
import type { Watcher } from "../engine/check.js";
import { strandedFindings } from "../engine/findings.js";
import { draftPlan, type PlanOptions, planFor } from "../engine/plan.js";
import { IdCounter } from "./id-counter.js";
import { reportOf, type SessionRepairReport } from "./report.js";
import { sessionRules } from "./rules.js";
import { sessionScreen } from "./screen.js";
import { resolveTarget, type TargetOptions } from "./target.js";

export interface SessionRepairOptions extends TargetOptions, Omit<PlanOptions, "optIn">, ApplyOptions {}

/** Previews the repair of a project's session ledger, or with `apply` makes it. */
export async function repairSessionLedger(options: SessionRepairOptions): Promise<SessionRepairReport> {
  const target = await resolveTarget(options);
  if (!options.apply) {
    const { plan, ...seen } = await watching(options, (watcher) =>
      withFile(target.realPath, (file) => draftPlan(file, sessionRules, options, watcher)),
    );
    return reportOf({ target, plan, ...seen, stranded: await strandedFindings(target.realPath), applied: null });
  }
  // Planned under the lock, so that a second repair sees the result of the first.
  return withWriteAccess(target.realPath, options, async (file) => {
    const { plan, ...seen } = await watching(options, (watcher) => planFor(file, sessionRules, options, watcher));
    return reportOf({
      target,
      plan,
      ...seen,
      stranded: [],
      applied: await applyLocked(file, plan, sessionRules, options),
    });
  });
}

/** Counts ids and salvaged records during the planning pass. */
async function watching<Plan>({ salvage }: PlanOptions, makePlan: (watcher: Watcher) => Promise<Plan>) {
  const ids = new IdCounter();
  let recovered = 0;
  const row = ({ value }: { value: JsonObject }) => {
    const id = sessionIdOf(value);
    if (id !== undefined) ids.add(id);
  };
  const plan = await makePlan({
    row,
    screen: sessionScreen((cleared) => {
      for (const id of cleared) ids.add(id);
    }),
    damage({ records }) {
      if (!salvage) return;
      recovered += records.length;
      records.forEach(row);
    },
  });
  return { plan, duplicates: ids.duplicates(), recoveredRecords: salvage ? recovered : null };
}
