import type { Severity } from "@ledger/findings";
import type { Status } from "@ledger/report";
import type { ExaminedProject } from "./examine.js";

export interface Totals extends Record<Status, number> {
  projects: number;
  findings: Record<Severity, number>;
}

export function totalsOf(projects: ExaminedProject[]): Totals {
  const totals: Totals = {
    ...{ projects: projects.length, ok: 0, warn: 0, alert: 0, unchecked: 0 },
    findings: { alert: 0, warn: 0, note: 0 },
  };
  for (const { status, stores } of projects) {
    totals[status]++;
    for (const { findings } of stores) for (const { severity } of findings) totals.findings[severity]++;
  }
  return totals;
}
