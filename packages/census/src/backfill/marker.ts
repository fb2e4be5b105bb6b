// Other backfillers do not take our lock. They claim a session by creating its marker, so we do that too.
import fs from "node:fs";
import { join } from "node:path";
import { errnoOf, explainSystemError } from "@ledger/findings";
import { readIfPresent } from "@ledger/jsonl";

export const OURS = '{"version":1,"by":"harn"}\n';

export function markerPath(metrics: string, sessionId: string): string {
  return join(metrics, `.backfilled-${sessionId.replace(/[^A-Za-z0-9._-]/g, "_").slice(0, 120)}.marker`);
}

/** A marker of ours without a row is from a run that was cut short, and claims nothing. */
export function isClaimedByAnother(marker: string): boolean {
  return (readIfPresent(marker) ?? OURS) !== OURS;
}

/** False when another backfiller got there first. The caller holds the lock. */
export function claim(marker: string): boolean {
  try {
    fs.writeFileSync(marker, OURS, { flag: "wx" });
    return true;
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return !isClaimedByAnother(marker);
    // An empty marker would pass for another's claim.
    fs.rmSync(marker, { force: true });
    throw explainSystemError(error, `create ${marker}`);
  }
}
