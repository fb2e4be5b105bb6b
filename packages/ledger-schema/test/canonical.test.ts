import fc from "fast-check";
import { expect, test } from "vitest";
import { event, stub, uuid } from "../../../test-support/events.js";
import { session } from "../../../test-support/records.js";
import { CanonicalRecords, isMeasuredSession } from "../src/index.js";
import { eventSchema } from "../src/zod.js";

/** The indexes of the rows that count. */
function survivors(...records) {
  const canonical = new CanonicalRecords();
  for (const [index, record] of records.entries()) canonical.add(record, index);
  return canonical.survivors();
}

const named = (session_id, changes = {}) => session({ session_id, ...changes });

test("the last row of an id wins in the place of the first, but a stub never replaces a record", () => {
  expect(survivors(named("a"), named("b"), named("a"), named(""), named(7))).toEqual([2, 1]);
  expect(survivors(named("stub-1"), stub(1))).toEqual([0]);
  expect(survivors(stub(1), stub(1))).toEqual([1]);
  expect(survivors(named("stub-1"), stub(1, { _backfill_source: "repair-invalid-sessions/x" }))).toEqual([1]);
});

test("a made-up id yields to a label for the same abandoned times", () => {
  const synthetic = { _synthetic_session_id: true };
  expect(survivors(stub(1, synthetic), stub(2))).toEqual([1]);
  expect(survivors(stub(1, synthetic), stub(2, synthetic))).toEqual([0, 1]);
  expect(survivors(stub(1, synthetic), stub(2, { completed_at: "2026-04-07T12:00:00Z" }))).toEqual([0, 1]);
});

test("a stub yields to a record of the same raw session", () => {
  expect(survivors(stub(1), named("a", { raw_session_id: uuid(1) }), stub(2))).toEqual([1, 2]);
});

test("supersedes needs an open target and a shared key", () => {
  const later = { started_at: "2026-04-07T16:30:00Z", supersedes: "a" };
  expect(survivors(named("a"), named("b", { supersedes: "a" }))).toEqual([1]);
  expect(survivors(named("a", { status: "completed" }), named("b", { supersedes: "a" }))).toEqual([0, 1]);
  expect(survivors(named("a"), named("b", later))).toEqual([0, 1]);
  expect(survivors(named("a", { raw_session_id: "r" }), named("b", { ...later, raw_session_id: "r" }))).toEqual([1]);
  expect(survivors(named("a", { supersedes: "a" }), named("b", { supersedes: "nothing" }))).toEqual([0, 1]);
});

test("only a surviving row supersedes, and a cycle keeps its latest", () => {
  expect(survivors(named("a"), named("b", { supersedes: "a" }), named("c", { supersedes: "b" }))).toEqual([0, 2]);
  const latest = { completed_at: "2026-04-07T20:00:00Z" };
  expect(survivors(named("a", { supersedes: "b" }), named("b", { supersedes: "a", ...latest }))).toEqual([1]);
  expect(survivors(named("b", { supersedes: "a" }), named("a", { supersedes: "b" }))).toEqual([1]);
});

test("a row is removed only by a survivor, whatever the order of the file", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(7), { minLength: 7, maxLength: 7 }), (targets) => {
      const rows = targets.map((target, index) => named(`s${index}`, { supersedes: `s${target}` }));
      const kept = survivors(...rows);
      expect(
        survivors(...rows.toReversed())
          .map((index) => 6 - index)
          .sort(),
      ).toEqual(kept);
      for (const index of rows.keys()) {
        if (!kept.includes(index)) expect(kept.some((other) => targets[other] === index)).toBe(true);
      }
    }),
  );
});

test("what counts as a measured session", () => {
  const unknown = { session_type: "unknown", _backfill_source: undefined };
  expect(
    [session(), stub(1, { total_agents: 2 }), stub(1, { ...unknown, agent_summary: { failed: 1 } })].map(
      isMeasuredSession,
    ),
  ).toEqual([true, true, true]);
  expect([stub(1), stub(1, unknown), session({ _synthetic: true })].map(isMeasuredSession)).toEqual([
    false,
    false,
    false,
  ]);
});

test("an event needs a UTC time and a name", () => {
  const accepts = (changes) => eventSchema.safeParse(event(1, "any", "10:00", changes)).success;
  expect(
    [{}, { timestamp: "2026-04-07T10:00:00.5Z" }, { timestamp: "2026-04-07T10:00:00" }, { event: "" }].map(accepts),
  ).toEqual([true, true, false, false]);
});
