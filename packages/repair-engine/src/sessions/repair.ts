import type { JsonObject } from "@ledger/findings";
import { sessionIdOf } from "@ledger/ledger-schema";
import type { ApplyOptions } from "../engine/apply.js";
import type { Watcher } from "../engine/check.js";
import type { PlanOptions } from "../engine/plan.js";
import { repairFile } from "../engine/repair-file.js";
import { IdCounter } from "./id-counter.js";
import { type PackedRepairReport, reportOf, type SessionRepairReport, unpackedReport } from "./report.js";
import { sessionRules } from "./rules.js";
import { sessionScreen } from "./screen.js";
import { resolveTarget, type TargetOptions } from "./target.js";

export interface SessionRepairOptions extends TargetOptions, Omit<PlanOptions, "optIn">, ApplyOptions {}

/** Previews the repair of a project's session ledger, or with `apply` makes it. */
export async function repairSessionLedger(options: SessionRepairOptions): Promise<SessionRepairReport> {
  return unpackedReport(await repairSessionLedgerPacked(options));
}

/** As `repairSessionLedger`, in little memory however many records are invalid. */
export async function repairSessionLedgerPacked(options: SessionRepairOptions): Promise<PackedRepairReport> {
  const target = await resolveTarget(options);
  const ids = new IdCounter();
  let recovered = 0;
  const row = ({ value }: { value: JsonObject }) => {
    const id = sessionIdOf(value);
    if (id !== undefined) ids.add(id);
  };
  const watcher: Watcher = {
    row,
    screen: sessionScreen((cleared) => {
      for (const id of cleared) ids.add(id);
    }),
    damage({ records }) {
      if (!options.salvage) return;
      recovered += records.length;
      records.forEach(row);
    },
  };
  const place = { store: sessionRules.name, root: target.root, target: target.realPath };
  const repair = await repairFile(place, sessionRules, { ...options, isDraft: true }, watcher);
  const recoveredRecords = options.salvage ? recovered : null;
  return reportOf({ target, ...repair, duplicates: ids.duplicates(), recoveredRecords });
}
