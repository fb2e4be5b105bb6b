import type { JsonObject } from "@ledger/findings";
import { compareTimestamps, isTimestamp } from "./timestamp.js";

interface CrossFieldRule {
  path: string;
  expected: string;
  isBroken(record: JsonObject): boolean;
}

/** What JSON Schema cannot say. A rule is silent about a field that is invalid by itself. */
export const CROSS_FIELD_RULES: readonly CrossFieldRule[] = [
  {
    path: "completed_at",
    expected: "no earlier than started_at",
    isBroken: ({ started_at: start, completed_at: end }) =>
      typeof start === "string" &&
      typeof end === "string" &&
      // Plain string order clears nearly every record, and is far cheaper than the calendar.
      (end < start || end.length < start.length) &&
      isTimestamp(start) &&
      isTimestamp(end) &&
      compareTimestamps(end, start) < 0,
  },
  {
    path: "cost_records_priced",
    expected: "no more than cost_records_total",
    isBroken: ({ cost_records_priced: priced, cost_records_total: total }) =>
      isWhole(priced) && isWhole(total) && priced > total,
  },
];

function isWhole(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0;
}
