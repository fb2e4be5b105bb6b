import fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { event, history, jsonl, skillCall, started, stub, uuid } from "../../../test-support/events.js";
import { git, repository, snapshot, tempDir, write } from "../../../test-support/files.js";
import { session } from "../../../test-support/records.js";
import { eventTimeOf } from "../src/history/time.js";
import { takeCensus, UNMEASURED_REASONS } from "../src/index.js";

const ARCHIVE = "_archive/events-20260407T090000Z_20260407T101500Z.jsonl";
const census = ({ root }) => takeCensus({ repoRoot: root, stubs: true });
const verdict = async (made) => (await census(made)).abandoned.stubs[0];
const withEvents = (events, record = stub(1), files = {}) => history([record], { "events.jsonl": events, ...files });
const rotated = (name, first, last) => ({
  timestamp: "2026-04-08T00:00:00Z",
  event: "orchestrator.events.rotated",
  archived_as: `/elsewhere/_archive/${name}`,
  first_ts: first && `2026-04-07T${first}Z`,
  last_ts: last && `2026-04-07T${last}Z`,
});

describe("a stub's class", () => {
  const bookkeeping =
    "session.ended session.lock.acquired session.backfill_completed session.lock.released session.lock.reconcile_attempted probes.completed wave.final_refused";

  test.each([
    ["empty", bookkeeping.split(" ").map((name) => event(1, name))],
    ["empty", [event(2, "agent.stopped"), event(1, "agent.stopped", "10:30", { session_id: undefined })]],
    ["conversation", [event(1, "turn.stopped")]],
    ["conversation", [event(1, "session.stopped")]],
    ["conversation", [event(1, "session.shape_resolved")]],
    ["conversation", [event(1, "session.lock.release_failed")]],
    ["conversation", [event(1, "", "10:30", { event: "subagent_stop" })]],
    ["conversation", [event(1, "", "10:30", { event: 7, timestamp: null })]],
    ["conversation", [event(1, "turn.stopped", "10:30", { session_id: uuid(1).toUpperCase() })]],
    ["conversation", [`{"timestamp":"2026-${JSON.stringify(event(1, "turn.stopped"))}`]],
    ["dispatched", [event(1, "turn.stopped"), event(1, "agent.stopped")]],
    ["dispatched", [event(1, "wave.completed")]],
  ])("%s: case %#", async (expected, events) => {
    expect(await verdict(withEvents([started(1), ...events]))).toMatchObject({
      class: expected,
      source: "join",
      reason: null,
    });
  });

  test("counts the larger of the two names for a turn stop, and skill calls as activity", async () => {
    const stops = ["session.stopped", "session.stopped", "turn.stopped", "session.stopped"].map((name) =>
      event(1, name),
    );
    const skills = { "skill-invocations.jsonl": [skillCall(1), skillCall(2), { ...skillCall(1), event: "other" }] };
    expect((await verdict(withEvents([started(1), ...stops], stub(1), skills))).seen).toEqual({
      platform: "claude",
      turn_stops: 3,
      agent_stops: 0,
      wave_completions: 0,
      activity_events: 1,
    });
  });

  test("comes from work_evidence when that is sound, and never from the totals", async () => {
    const work_evidence = { platform: "codex", turn_stops: 0, agent_stops: 2, wave_completions: 0, activity_events: 0 };
    expect(await verdict(history([stub(1, { work_evidence })]))).toMatchObject({
      class: "dispatched",
      source: "field",
    });
    const doubtful = stub(1, { total_agents: 9, work_evidence: { ...work_evidence, turn_stops: -1 } });
    expect(await verdict(withEvents([started(1)], doubtful))).toMatchObject({ class: "empty", source: "join" });
  });

  test("is joined by a UUID id, or by a label with one UUID, across archives and ring files", async () => {
    const files = {
      [ARCHIVE]: [started(1)],
      "events.jsonl.1": [event(1, "agent.stopped")],
      "_archive/stray.jsonl": ["junk"],
    };
    const events = [
      started(1, { native_source: "compact" }, "10:40"),
      event(1, "session.ended", "11:00", { semantic_session_id: "stub-1" }),
    ];
    for (const session_id of ["stub-1", uuid(1)]) {
      const result = await census(withEvents(events, stub(1, { session_id, raw_session_id: undefined }), files));
      expect(result.abandoned.stubs[0]).toMatchObject({ class: "dispatched", raw_session_id: uuid(1) });
      expect(result.events).toMatchObject({ complete: true, sources: 3, malformed_lines: 0 });
    }
  });

  test("of two starts at one time, follows the one in the older file", async () => {
    const files = { "events.jsonl.1": [event(2, "other", "08:00"), started(1, { native_source: "resume" })] };
    expect((await verdict(withEvents([started(1)], stub(1), { ...files, [ARCHIVE]: [started(1)] }))).reason).toBe(
      "first-start-not-fresh",
    );
  });
});

describe("missing history makes a stub unmeasured, never empty", () => {
  const labelled = (n) => started(n, { semantic_session_id: "stub-1" });
  const byLabel = stub(1, { raw_session_id: undefined });
  const spoiled = (name, spoil) => {
    const made = withEvents([started(1)]);
    spoil(join(made.metrics, name));
    return made;
  };
  const CASES = [
    ["no-uuid", () => withEvents([started(1)], byLabel)],
    ["ambiguous-uuid", () => withEvents([labelled(1), labelled(2)], byLabel)],
    ["no-session-started", () => history([stub(1)])],
    ["no-session-started", () => withEvents([started(1, { timestamp: "1" })])],
    ["history-gap-undatable", () => withEvents([started(1)], stub(1), { "events.jsonl.2": [] })],
    ["history-gap-undatable", () => withEvents([started(1), rotated("gone.jsonl", undefined, "01:00:00")])],
    ["history-gap-undatable", () => spoiled("events.jsonl.1", fs.mkdirSync)],
    [
      "history-gap-undatable",
      () => spoiled("events.jsonl.1", (path) => write(path, gzipSync(jsonl([event(1, "turn.stopped")])))),
    ],
    ["skill-ledger-unreadable", () => spoiled("skill-invocations.jsonl", fs.mkdirSync)],
    [
      "skill-ledger-unreadable",
      () => spoiled("skill-invocations.jsonl", (path) => write(path, Buffer.from(jsonl([skillCall(1)]), "utf16le"))),
    ],
    ["history-gap-in-window", () => withEvents([started(1), rotated("gone.jsonl", "15:00:00", "16:00:00")])],
    [
      "history-gap-in-window",
      () =>
        withEvents([started(1), rotated("odd.jsonl", "01:00:00", "10:00:00")], stub(1), { "_archive/odd.jsonl": [] }),
    ],
    ["start-source-unknown", () => withEvents([started(1, { native_source: undefined })])],
    ["first-start-not-fresh", () => withEvents([started(1, {}, "10:20"), started(1, { native_source: "resume" })])],
    ["platform-without-turn-stops", () => withEvents([started(1, { platform: "cursor" })])],
    ["platform-without-turn-stops", () => withEvents([started(1, { platform: undefined })])],
    ["event-unreadable", () => withEvents([started(1), JSON.stringify(event(1, "agent.stopped")).slice(0, -1)])],
  ];

  test.each(CASES)("%s: case %#", async (reason, make) => {
    const { abandoned } = await census(make());
    expect([abandoned.stubs[0].class, abandoned.unmeasured_reasons]).toEqual(["unmeasured", { [reason]: 1 }]);
  });

  test("every reason has a case", () => {
    expect([...new Set(CASES.map(([reason]) => reason))]).toEqual(Object.keys(UNMEASURED_REASONS));
  });

  test("malformed lines are no gap", async () => {
    const files = { "events.jsonl.1": ["junk", "{"], "skill-invocations.jsonl": ["junk", "{"] };
    expect((await verdict(withEvents([started(1)], stub(1), files))).class).toBe("empty");
  });

  test("a gap outside the session's window does not matter", async () => {
    const gaps = [rotated("a.jsonl", "01:00:00", "09:59:59.999"), rotated("b.jsonl", "15:00:00.001", "16:00:00")];
    const { abandoned, events } = await census(withEvents([started(1), ...gaps, ...gaps]));
    expect([abandoned.stubs[0].class, events]).toMatchObject([
      "empty",
      { complete: false, gaps: 2, gaps_dated: 2, gaps_undatable: 0 },
    ]);
  });

  test("what was seen is still given, as a lower bound", async () => {
    const { abandoned } = await census(
      withEvents([started(1, { native_source: undefined }), event(1, "agent.stopped")]),
    );
    expect(abandoned).toMatchObject({
      unmeasured_at_least: { dispatched: 1 },
      stubs: [{ class: "unmeasured", seen: { agent_stops: 1 } }],
    });
  });
});

test("counts and rates, with nothing written", async () => {
  const statuses = [undefined, "completed", "completed", "closed-without-plan", "__proto__"];
  const real = statuses.map((status, index) => session({ session_id: `s-${index}`, status }));
  const noRun = event(9, "session.backfill_completed", "12:00", { action: "skipped-no-run" });
  const events = [started(1), started(2), started(3), event(3, "agent.stopped"), "junk", "[]", noRun, noRun];
  const made = history([...real, real[0], "junk", {}, stub(1), stub(2), stub(3)], { "events.jsonl": events });
  const before = snapshot(made.root);
  const result = await census(made);
  expect(snapshot(made.root)).toEqual(before);
  expect(result).toMatchObject({
    skill_ledger: "missing",
    measured_sessions: 5,
    records: { parsed: 10, malformed_lines: 1, records_without_id: 1, canonical: 8 },
    abandoned: {
      total: 3,
      classes: { empty: { total: 2, field: 0, join: 2 }, dispatched: { total: 1 }, conversation: { total: 0 } },
    },
    no_run: { sessions: 1 },
    events: { complete: true, malformed_lines: 2 },
    event_problems: { malformed: [{ lines: 2, first_line: 5 }] },
    rates: {
      close_rate_all: { numerator: 5, denominator: 8, value: 0.625 },
      close_rate_without_empty: { numerator: 5, denominator: 6 },
      abort_rate_all: { numerator: 3, denominator: 8 },
      abort_rate_without_empty: { numerator: 1, denominator: 6 },
    },
  });
  expect(JSON.stringify(result.status)).toBe(
    '{"completed":2,"closed-without-plan":1,"abandoned":3,"other":{"__proto__":1},"absent":1}',
  );
});

test("an empty ledger has no rates, and a missing one no census", async () => {
  expect(await census(history([]))).toMatchObject({
    rates: { close_rate_all: { value: null } },
    events: { complete: null },
  });
  await expect(census({ root: tempDir() })).rejects.toMatchObject({ code: "not_found" });
});

test("a linked worktree shares the ledgers, and a skill call in both checkouts counts once", async () => {
  const [a, b] = [skillCall(1, "a"), skillCall(1, "b")];
  const main = history([stub(1)], { "events.jsonl": [started(1)], "skill-invocations.jsonl": [a, a, b] }, repository());
  const root = join(tempDir(), "linked");
  git(main.root, "worktree", "add", root);
  write(join(root, ".orchestrator/metrics/skill-invocations.jsonl"), jsonl([a, b, b, skillCall(1, "c")]));
  expect(await census({ root })).toMatchObject({
    ledger_root: main.root,
    abandoned: { stubs: [{ seen: { activity_events: 5 } }] },
  });
});

test("the fast reading of a time agrees with Date", () => {
  fc.assert(
    fc.property(fc.date({ min: new Date(0), max: new Date("9999-12-31"), noInvalidDate: true }), (date) => {
      expect(eventTimeOf(date.toISOString())).toBe(date.getTime());
    }),
  );
});

test("a ledger saved as UTF-16 is unreadable, not empty", async () => {
  const made = history([]);
  write(made.ledger, Buffer.from(`\ufeff${jsonl([stub(1)])}`, "utf16le"));
  await expect(census(made)).rejects.toThrow(/UTF-16/);
});

test("an empty stub leaves both sides of the close rate", async () => {
  const made = history([stub(1, { _backfill_source: undefined }), session()], { "events.jsonl": [started(1)] });
  expect((await census(made)).rates.close_rate_without_empty).toEqual({ numerator: 1, denominator: 1, value: 1 });
});
