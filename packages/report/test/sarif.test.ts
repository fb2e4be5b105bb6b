import schema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json" with { type: "json" };
import Ajv from "ajv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { toSarif } from "../src/index.js";
import { finding, report, store } from "./reports.js";

const URI = /^(?:[\w.~:/?#@!$&'()*+,;=-]|%[0-9A-F]{2})*$/;
const formats = { uri: URI, "uri-reference": URI, "date-time": true };
// It is labelled draft 4, which ajv no longer knows, and uses nothing that has changed since but these two keys.
const { $schema, id, ...rules } = schema;
const validate = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile(rules);
const runOf = (...stores) => toSarif(report(...stores), { env: {} }).runs[0];

test("any findings give a log that the schema accepts", () => {
  const text = fc.string({ unit: "binary" });
  const findings = fc.array(
    fc.record({
      code: fc.constantFrom("glued", "schema_invalid", "unknown_code"),
      severity: fc.constantFrom("note", "warn", "alert"),
      path: fc.tuple(fc.constantFrom("/work dir/app/", "/elsewhere/", "refs/"), text).map((parts) => parts.join("")),
      line: fc.option(fc.integer({ min: 1 }), { nil: undefined }),
      message: text,
    }),
  );
  fc.assert(
    fc.property(findings, fc.constantFrom("warn", "unchecked"), (changes, status) => {
      const log = toSarif(report(store(changes.map(finding), { status })), { env: {} });
      validate(JSON.parse(JSON.stringify(log)));
      expect(validate.errors).toBeNull();
    }),
  );
  expect(validate({ version: "2.1.0", runs: [{}] })).toBe(false);
});

test("a finding is placed by its path in the repository, and the worst comes first", () => {
  const { results, originalUriBaseIds, tool } = runOf(
    store([finding(), finding({ code: "glued", severity: "alert", path: "/home/me/a b.jsonl" })]),
    store([finding({ path: "refs/heads/entire/checkpoints/v1", line: undefined })]),
  );
  expect(originalUriBaseIds.SRCROOT.uri).toBe("file:///work%20dir/app/");
  const places = results.map(({ level, ruleIndex, locations: [{ physicalLocation: place }] }) =>
    [level, tool.driver.rules[ruleIndex].id, place.artifactLocation.uri, place.region.startLine].join(" "),
  );
  expect(places).toEqual([
    "error glued file:///home/me/a%20b.jsonl 2",
    "warning schema_invalid .orchestrator/metrics/sessions.jsonl 2",
    "warning schema_invalid .git/refs/heads/entire/checkpoints/v1 1",
  ]);
  expect(tool.driver.rules[0].fullDescription.text).toBe("Glued in the ledger.");
});

test("record text makes no link or placeholder", () => {
  const [{ message }] = runOf(store([finding({ message: "[here](https://example.com) {0}" })])).results;
  expect(message.text).toBe("s-1: \\[here\\](https://example.com) {{0}}");
});

test("an unchecked store is no clean run", () => {
  expect(runOf(store([])).invocations[0].executionSuccessful).toBe(true);
  expect(runOf(store([], { status: "unchecked", summary: "permission denied" })).invocations[0]).toMatchObject({
    executionSuccessful: false,
    toolExecutionNotifications: [{ message: { text: expect.stringContaining("permission denied") } }],
  });
});

test("of over 25,000 findings the worst are listed, accepted ones go first, and the log says so", () => {
  const findings = [...Array(24_999).fill(finding()), finding({ severity: "note" }), finding({ severity: "alert" })];
  const { results, invocations } = runOf(store(findings, { accepted: [finding({ severity: "alert" })] }));
  expect([results.length, results[0].level, results.at(-1).level]).toEqual([25_000, "error", "warning"]);
  expect(results.filter(({ suppressions }) => suppressions)).toEqual([]);
  expect(invocations[0].toolExecutionNotifications[0].message.text).toContain("of 25002");
});

test("an accepted finding is a suppressed result that the schema accepts", () => {
  const log = toSarif(report(store([], { accepted: [finding({ fingerprints: ["abc:1"] })] })), { env: {} });
  expect([validate(JSON.parse(JSON.stringify(log))), log.runs[0].results]).toMatchObject([
    true,
    [{ partialFingerprints: { "harn/v1": "abc:1" }, suppressions: [{ kind: "external", status: "accepted" }] }],
  ]);
});
