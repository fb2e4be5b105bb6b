import type { JsonObject } from "@ledger/findings";
import { isSessionType, isText } from "@ledger/ledger-schema";
import { type Measurement, measure } from "../evidence.js";
import type { History } from "../history/history.js";
import type { Trace } from "../history/trace.js";

export interface Stub {
  record: JsonObject & { session_id: string };
  measurement: Measurement;
}

const PLACEHOLDERS = {
  total_waves: 0,
  waves: [],
  agent_summary: { complete: 0, partial: 0, failed: 0, spiral: 0 },
  total_agents: 0,
  total_files_changed: 0,
};

/** The row for a session that wrote none. Whatever the events do not state is flagged. */
export function stubFor(trace: Trace, history: History, isTaken: (id: string) => boolean): Stub {
  const starts = trace.startsInOrder();
  const stated = starts.findLast(({ time }) => !Number.isNaN(time))?.time;
  const start = stated ?? trace.firstOwnEvent;
  const stop = Math.max(trace.lastTurnStop, trace.ended);
  const isEndEstimated = stop < start;
  const end = Math.max(start, Number.isFinite(stop) ? stop : trace.lastOwnEvent);
  const branch = starts.findLast((event) => event.branch)?.branch;
  const type = [trace.shape?.type, trace.lock?.mode].find(isSessionType);
  const profile = trace.shape?.profile;
  const startedAt = new Date(start).toISOString();
  const measurement = measure(trace.uuid, end, history);

  const record = {
    ...identityOf(trace, `${branch ?? "unknown"}-${startedAt.slice(0, 10)}`, isTaken),
    session_type: type ?? "unknown",
    started_at: startedAt,
    completed_at: new Date(end).toISOString(),
    ...PLACEHOLDERS,
    status: "abandoned",
    effectiveness: { carryover: null },
    branch: branch ?? null,
    raw_session_id: trace.uuid,
    ...(isText(profile) && { session_profile: profile }),
    ...(measurement.reason === null && { work_evidence: measurement.evidence }),
    ...(type === undefined && { _session_type_inferred: true, _synthetic: true }),
    ...(isEndEstimated && { _completed_at_estimated: true }),
    _backfill_source: "events-jsonl",
    _backfill_incomplete_fields: [
      ...Object.keys(PLACEHOLDERS),
      ...(stated === undefined ? ["started_at"] : []),
      ...(isEndEstimated ? ["completed_at"] : []),
      ...(branch === undefined ? ["branch"] : []),
    ],
    schema_version: 2,
  };
  return { record, measurement };
}

function identityOf({ uuid, labels }: Trace, prefix: string, isTaken: (id: string) => boolean) {
  const label = labels.at(-1);
  if (label !== undefined)
    return isTaken(label) ? { session_id: uuid, semantic_session_id: label } : { session_id: label };
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256").update(uuid).digest("hex");
  return { session_id: `${prefix}-abandoned-${hash.slice(0, 8)}`, _synthetic_session_id: true };
}
