import type { JsonObject } from "@ledger/findings";

export const AGENT_COUNTERS = ["complete", "partial", "failed", "spiral"] as const;

/** False for the rows that stand for no piece of work, and get no note. */
export function isRealSession(record: JsonObject): boolean {
  return record.status !== "abandoned" && record.status !== "closed-without-plan";
}

export function sessionIdOf(record: JsonObject): string | undefined {
  return isText(record.session_id) ? record.session_id : undefined;
}

/** The fields that hold placeholders instead of measurements. */
export function placeholderFields(record: JsonObject): string[] {
  const flags = record._backfill_incomplete_fields;
  return Array.isArray(flags) ? flags.filter((flag) => typeof flag === "string") : [];
}

export function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

export function isCount(value: unknown): value is number {
  return Number.isFinite(value) && (value as number) >= 0;
}
