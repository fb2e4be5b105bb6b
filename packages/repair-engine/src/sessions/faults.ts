import type { JsonObject } from "@ledger/findings";
import { isValidSession, type Violation, validateSession } from "@ledger/ledger-schema";
import { noteOf } from "@ledger/mirror-renderers";
import { hasStaleFlag } from "./repair-times.js";

export interface Faults {
  violations: readonly Violation[];
  renderError: string | undefined;
}

/** Whether `findFaults` would have nothing to say. */
export function isSound(record: JsonObject): boolean {
  return isValidSession(record) && noteOf(record)?.ok !== false && !hasStaleFlag(record);
}

/** The schema and the renderer each judge the record on their own. Undefined when there is nothing to say. */
export function findFaults(record: JsonObject): Faults | undefined {
  const { ok, violations } = validateSession(record);
  const note = noteOf(record);
  const renderError = note && !note.ok ? note.error : undefined;
  return ok && renderError === undefined && !hasStaleFlag(record) ? undefined : { violations, renderError };
}
