import fc from "fast-check";

/** A valid record. A change of `undefined` leaves the field out. */
export function session(changes = {}) {
  const record = {
    session_id: "main-2026-04-07-deep-1",
    session_type: "deep",
    started_at: "2026-04-07T16:00:00Z",
    completed_at: "2026-04-07T17:30:00Z",
    total_waves: 1,
    waves: [{ wave: 1, role: "Build" }],
    agent_summary: { complete: 2, partial: 1, failed: 0, spiral: 0 },
    total_agents: 3,
    total_files_changed: 4,
    ...changes,
  };
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined));
}

export function row(changes = {}) {
  return JSON.stringify(session(changes));
}

export function lines(...texts) {
  return texts.map((text) => `${text}\n`).join("");
}

const TIMES = [
  "2026-04-07T16:00:00Z",
  "2026-04-07T16:00:00.000Z",
  "2026-04-07T17:30:00Z",
  "2026-04-07T17:30:00.5Z",
  "2026-04-07T15:00:00.123456Z",
  "2026-04-07T19:30:00+02:00",
  "2026-04-07T12:00:00-0530",
  "2026-04-07T17:30:00",
  "2026-02-30T00:00:00Z",
];

const json = fc.jsonValue({ maxDepth: 2 });
const scalar = fc.constantFrom(null, true, 0, 1, 2, 7, -1, 1.5, 1e21, "", "x", "5", "deep", "abandoned", "a/b#1");
const counters = fc.record({ complete: scalar, partial: scalar, failed: scalar, spiral: scalar }, { requiredKeys: [] });
const wave = fc.record(
  { wave: scalar, role: fc.constantFrom("Build", "Test", "", 3), agents: scalar },
  { requiredKeys: [] },
);
const flags = fc.subarray(["completed_at", "waves", "total_agents", "agent_summary.spiral", 7]);

/** Values near what some field wants, so that valid, repairable and hopeless records all turn up. */
export const fieldValue = fc.oneof(
  fc.constant(undefined),
  scalar,
  fc.constantFrom(...TIMES),
  counters,
  fc.array(wave, { maxLength: 3 }),
  fc.array(scalar, { maxLength: 2 }),
  flags,
  json,
);

const time = fc.constantFrom(undefined, null, 5, ...TIMES);
const likelyChange = fc.oneof(
  fc.tuple(
    fc.constantFrom("started_at", "completed_at", "completed_at", "ended_at", "ended_at", "lease_acquired_at"),
    time,
  ),
  fc.tuple(fc.constant("waves"), fc.oneof(scalar, fc.array(wave, { maxLength: 3 }))),
  fc.tuple(fc.constant("agent_summary"), counters),
  fc.tuple(fc.constant("_backfill_incomplete_fields"), flags),
  fc.tuple(
    fc.constantFrom("waves", "agent_summary", "total_waves", "total_agents", "total_files_changed"),
    fc.constant(undefined),
  ),
);

const OTHER_FIELDS =
  "agents_total files_changed outcome effectiveness status notes mode waves_completed _backfill_source _waves_raw schema_version total_tokens";

export function damagedSession(fields = [...Object.keys(session()), ...OTHER_FIELDS.split(" ")]) {
  const change = fc.oneof(likelyChange, likelyChange, fc.tuple(fc.constantFrom(...fields), fieldValue));
  return fc.array(change, { maxLength: 5 }).map((changes) => JSON.parse(row(Object.fromEntries(changes))));
}
