import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { damagedSession, fieldValue, session } from "../../../test-support/records.js";
import published from "../generated/session.schema.json" with { type: "json" };
import { normaliseTimestamp, validateSession } from "../src/index.js";
import { sessionSchema } from "../src/zod.js";

const faultyPaths = (changes) => validateSession(session(changes)).violations.map(({ path }) => path);

test("every violation is reported at once: the version, then what is missing, then the rest", () => {
  const changes = {
    status: "done",
    session_id: "",
    total_agents: undefined,
    waves: [{ wave: 0 }],
    completed_at: "2026-04-07T15:59:59.999Z",
    schema_version: null,
  };
  expect(validateSession(session(changes)).violations.map(({ message }) => message)).toEqual([
    "schema_version must be 0, 1, 2 or 3, not null",
    "total_agents is missing",
    'session_id must be a non-empty string, not ""',
    "waves[0].role is missing",
    "waves[0].wave must be a number of at least 1, not 0",
    'status must be one of completed, abandoned, unresolved, closed-without-plan, not "done"',
    'completed_at must be no earlier than started_at, not "2026-04-07T15:59:59.999Z"',
  ]);
});

const outcome = { statement: "s", observable: "o", source: "issue" };

test.each([
  ["session_type", ["unknown", "housekeeping"], [null, "Deep"]],
  [
    "started_at",
    ["2024-02-29T00:00:00.000Z", "2000-02-29T00:00:00Z"],
    [
      "2026-02-29T00:00:00Z",
      "1900-02-29T00:00:00Z",
      "2026-01-01T24:00:00Z",
      "2026-01-01T00:00:00.0Z",
      "2026-01-01T00:00:00Z\n",
    ],
  ],
  ["completed_at", ["2026-04-07T16:00:00.000Z", "2026-04-07T16:00:00.001Z"], ["2026-04-07T15:59:59Z"]],
  ["total_waves", [0, 2.5], [-1, "1", null, Infinity]],
  ["effectiveness", [null, {}, { carryover: "any" }], [[], 0, "x"]],
  ["issues_closed", [[], [1]], [null, ["1"]]],
  ["issues_created", [[1, "a/b#1", "a.b/c_d/e#20"]], [null, ["a#1"], ["a/b#01"], ["a/b-#1"], [null]]],
  ["total_tokens", [null, 0, 1e21], [1.5, -1]],
  ["express_path", [true, null, { activated: false }], [{}, "yes"]],
  ["outcome", [null, outcome, { ...outcome, observed: "met" }], ["text", { ...outcome, source: "x" }]],
  ["pricing_table_date", ["2026-04-30"], ["2026-04-31"]],
  ["notes", ["", null], [1]],
  ["close_reason", ["x", null], [""]],
  ["_backfill_incomplete_fields", [null, ["a"]], ["a", [1]]],
])("%s", (field, good, bad) => {
  for (const value of good) expect(faultyPaths({ [field]: value }), String(value)).toEqual([]);
  for (const value of bad)
    expect(faultyPaths({ [field]: value }), String(value)).toEqual([expect.stringContaining(field)]);
});

test("rules between fields", () => {
  expect(faultyPaths({ cost_records_priced: 3, cost_records_total: 2 })).toEqual(["cost_records_priced"]);
  expect(faultyPaths({ cost_records_priced: 3, cost_records_total: null })).toEqual([]);
  expect(faultyPaths({ started_at: "2026-04-07T17:30:00.001Z" })).toEqual(["completed_at"]);
});

test.each([null, [], "x", undefined])("%j is not a record", (value) => {
  expect(validateSession(value)).toMatchObject({ ok: false, violations: [{ path: "" }] });
});

test("zod, the fast validator and the published JSON Schema agree", () => {
  const fields = Object.keys(published.properties);
  const byPublished = new Ajv2020({ allowUnionTypes: true }).compile(published);
  const oneChange = fc
    .tuple(fc.constantFrom(...fields), fieldValue)
    .map(([field, value]) => session({ [field]: value }));
  const verdicts = new Set();
  fc.assert(
    fc.property(fc.oneof(oneChange, damagedSession(fields)), (record) => {
      const { ok, violations } = validateSession(record);
      const issues = sessionSchema.safeParse(record).error?.issues ?? [];
      expect(new Set(violations.map(({ field }) => field))).toEqual(new Set(issues.map(({ path }) => path[0])));
      expect(byPublished(record)).toBe(
        violations.every(({ message }) => /must be no (earlier|more) than/.test(message)),
      );
      for (const { message } of violations) expect(message).not.toContain("must be undefined");
      verdicts.add(ok);
    }),
    { numRuns: 5000 },
  );
  expect(verdicts.size).toBe(2);
});

test.each([
  ["2026-04-07T23:59:59.99999Z", "2026-04-07T23:59:59.999Z"],
  ["2026-04-07T16:00:00.5Z", "2026-04-07T16:00:00.500Z"],
  ["2026-01-01T01:00:00+02:00", "2025-12-31T23:00:00.000Z"],
  ["2026-04-07T16:00:00-0530", "2026-04-07T21:30:00.000Z"],
  ["2026-04-07T16:00:00Z", "2026-04-07T16:00:00Z"],
  ...[
    "2026-04-07T16:00:00",
    "2026-04-07T16:00:00z",
    "2026-04-07T16:00:00+02",
    "2026-04-07T16:00Z",
    "2026-02-30T16:00:00+02:00",
    "2026-04-07T16:00:00+24:00",
    "9999-12-31T23:00:00-02:00",
  ].map((time) => [time, undefined]),
])("%s normalises to %s", (time, expected) => {
  expect(normaliseTimestamp(time)?.text).toBe(expected);
});
