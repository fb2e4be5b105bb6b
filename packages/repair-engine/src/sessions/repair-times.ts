import type { JsonObject } from "@ledger/findings";
import { compareTimestamps, isTimestamp, type NormalTimestamp, normaliseTimestamp } from "@ledger/ledger-schema";
import type { Draft } from "./draft.js";

const TIME_FIELDS = ["started_at", "completed_at", "lease_acquired_at"];

export function repairTimestamps(draft: Draft): void {
  for (const field of TIME_FIELDS) {
    const time = normaliseTimestamp(draft.original[field]);
    if (time && time.text !== draft.original[field]) writeTime(draft, field, time);
  }
}

export function repairCompletedAt(draft: Draft): void {
  const { started_at: start, completed_at: completed, ended_at: ended } = draft.fields;
  if (typeof completed === "string" || typeof start !== "string") return;
  draft.found("completed_at_missing");
  const end = normaliseTimestamp(ended);
  if (typeof ended === "string" && !end)
    draft.obstacles.push("ended_at is not a time that could stand in for completed_at");
  else if (end && (!isTimestamp(start) || compareTimestamps(end.text, start) >= 0))
    writeTime(draft, "completed_at", end);
  else draft.replaceWithPlaceholder("completed_at", start);
}

/** Whether `completed_at` is flagged as a placeholder although it is the recorded end. */
export function hasStaleFlag(record: JsonObject): boolean {
  const flags = record._backfill_incomplete_fields;
  if (!Array.isArray(flags) || !flags.includes("completed_at")) return false;
  const { started_at: start, completed_at: completed } = record;
  const end = normaliseTimestamp(record.ended_at)?.text;
  if (end === undefined || !isTimestamp(start) || !isTimestamp(completed)) return false;
  return compareTimestamps(end, start) >= 0 && compareTimestamps(completed, end) === 0;
}

function writeTime(draft: Draft, field: string, time: NormalTimestamp): void {
  if (time.hadOtherPrecision) draft.found("timestamp_precision");
  if (time.hadOffset) draft.found("timestamp_offset");
  draft.replace(field, time.text);
}
