import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { event, history, started, stateFile, stub, uuid } from "../../../test-support/events.js";
import { read, snapshot, tempDir, write } from "../../../test-support/files.js";
import { session } from "../../../test-support/records.js";
import { backfillSessions, takeCensus } from "../src/index.js";

const at = (clock) => `2026-04-07T${clock}:00.000Z`;
const backfill = ({ root }, options = {}) =>
  backfillSessions({ cwd: root, repoRoot: root, env: {}, apply: true, ...options });
const RAN = [
  started(1, { semantic_session_id: "label" }),
  event(1, "agent.stopped"),
  event(1, "turn.stopped", "11:45"),
];

function finished(records = [], events = RAN, state = {}) {
  const made = history(records, { "events.jsonl": events });
  stateFile(made.root, state);
  return made;
}

async function statuses({ root }) {
  const { completed, abandoned } = (await takeCensus({ cwd: root, repoRoot: root, env: {} })).status;
  return { completed, abandoned };
}

test.each([uuid(1), undefined])("a finished session gets one completed row and no stub (UUID %s)", async (id) => {
  const made = finished([], RAN, { "session-id": id });
  stateFile(made.root, { "session-id": id }, ".codex");
  const before = snapshot(made.root);
  const preview = await backfill(made, { apply: false });
  expect(snapshot(made.root)).toEqual(before);
  expect(await backfill(made)).toMatchObject({ written: 1, stubs: [], completed: preview.completed });
  expect(await backfill(made)).toMatchObject({ written: 0, skipped: { recorded: 1 } });
  expect(JSON.parse(read(made.ledger))).toEqual(
    stub(1, {
      ...{ session_id: "label", session_type: "deep", started_at: at("10:00"), completed_at: at("11:45") },
      ...{ status: "completed", branch: "main", session_start_ref: "0123456", effectiveness: { carryover: null } },
      work_evidence: { platform: "claude", turn_stops: 1, agent_stops: 1, wave_completions: 0, activity_events: 0 },
      _backfill_source: "state-md-completed",
      _backfill_incomplete_fields: ["total_waves", "waves", "agent_summary", "total_agents", "total_files_changed"],
      schema_version: 2,
    }),
  );
});

test("without events the times come from STATE.md, and the end is flagged", async () => {
  const root = tempDir();
  stateFile(root, { "session-id": undefined }, ".pi");
  const [{ record }] = (await backfill({ root })).completed;
  expect(record).toMatchObject({ started_at: at("10:00"), completed_at: at("11:30"), branch: "work" });
  expect([record.raw_session_id, record._backfill_incomplete_fields.at(-1)]).toEqual([undefined, "completed_at"]);
  expect((await backfill({ root })).written).toBe(0);
});

test.each([
  ["its label", [stub(1, { session_id: "label" })], "label"],
  ["a made-up id", [stub(1, { _synthetic_session_id: true })], "stub-1"],
  ["both", [stub(1, { _synthetic_session_id: true }), stub(1, { session_id: "label" })], "stub-1"],
  ["its label and no UUID", [stub(1, { session_id: "label", raw_session_id: undefined })], "label"],
])("it replaces the abandoned stub that has %s", async (_, stubs, supersedes) => {
  const made = finished(stubs);
  expect((await backfill(made)).completed).toMatchObject([{ record: { supersedes } }]);
  expect(await statuses(made)).toEqual({ completed: 1, abandoned: 0 });
  expect((await backfill(made)).written).toBe(0);
});

test("it never displaces another session that has its label", async () => {
  const made = finished([stub(2, { session_id: "label" })]);
  const [{ record }] = (await backfill(made)).completed;
  expect([record.session_id, record.semantic_session_id, record.supersedes]).toEqual([uuid(1), "label", undefined]);
  expect(await statuses(made)).toEqual({ completed: 1, abandoned: 1 });
});

test("no row is written for a session that is recorded, live, undated, damaged or claimed", async () => {
  const reasons = async (made, options) => {
    const { written, skipped } = await backfill(made, options);
    return [written, ...Object.keys(skipped).filter((reason) => skipped[reason] > 0)];
  };
  const own = session({ session_id: "label", started_at: at("10:05"), completed_at: at("11:00") });
  expect(await reasons(finished([own]))).toEqual([0, "recorded"]);
  expect(await reasons(finished([], []), { now: () => new Date(at("11:31")) })).toEqual([0, "live"]);
  expect(await reasons(finished([], [], { started_at: "today", updated: undefined }))).toEqual([0, "undated"]);
  expect(await reasons(finished(['{"session_id":"label","to']))).toEqual([0, "damaged-row"]);
  const made = finished();
  write(join(made.metrics, `.backfilled-completed-${uuid(1)}.marker`), "");
  expect(await reasons(made)).toEqual([0, "claimed"]);
});

test("a STATE.md that is active or cannot be used leaves the session abandoned, until it says otherwise", async () => {
  const made = finished([], RAN, { status: "active" });
  const unusable = [
    stateFile(made.root, { "schema-version": 2 }, ".codex"),
    write(join(made.root, ".cursor/STATE.md"), "# State"),
    join(made.root, ".pi/STATE.md"),
  ];
  fs.mkdirSync(unusable[2], { recursive: true });
  const warnings = [];
  await backfill(made, { onWarning: (message) => warnings.push(message) });
  expect(warnings).toEqual(unusable.map((path) => expect.stringContaining(path)));
  expect(await statuses(made)).toEqual({ completed: 0, abandoned: 1 });
  stateFile(made.root);
  await backfill(made);
  expect(await statuses(made)).toEqual({ completed: 1, abandoned: 0 });
});
