// Each folder of fixtures/ is named for a defect: a damaged ledger, what a check says, and the bytes after a repair.
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, read } from "../../../test-support/files.js";
import {
  checkSessionLedger,
  FRAMING_DEFECTS,
  repairSessionLedger,
  restoreSessionLedger,
  sessionRules,
} from "../src/index.js";

const FIXTURES = join(import.meta.dirname, "fixtures");
const codes = fs.readdirSync(FIXTURES);

test("every defect has a fixture, but for the one that is too large to keep", () => {
  const known = Object.keys({ ...sessionRules.defects, ...FRAMING_DEFECTS });
  expect([...codes, "line_too_long"].sort()).toEqual(known.sort());
});

test.concurrent.each(codes)("%s: check, repair twice, restore", async (code) => {
  const bytesOf = (path) => fs.readFileSync(path, "latin1");
  const fixture = (name) => join(FIXTURES, code, name);
  const { check, ...counts } = JSON.parse(read(fixture("expected.json")));
  const { root, ledger } = project(fs.readFileSync(fixture("damaged.jsonl")));
  const options = { repoRoot: root, cwd: root, env: process.env, apply: true };

  const { findings } = await checkSessionLedger(options);
  expect(findings.map((finding) => `${finding.line} ${finding.code}`)).toEqual(check);

  if (code in FRAMING_DEFECTS) {
    expect((await repairSessionLedger(options)).unparseable_lines).toHaveLength(check.length);
    expect(bytesOf(ledger)).toBe(bytesOf(fixture("damaged.jsonl")));
  }
  const first = await repairSessionLedger({ ...options, salvage: true });
  expect(bytesOf(ledger)).toBe(bytesOf(fixture("repaired.jsonl")));
  expect(first.ok).toBe(true);
  expect({ defects_by_class: first.defects_by_class, unrepairable: first.unrepairable }).toEqual(counts);
  const rejected = [first.salvage.rejected_path, fixture("rejected.txt")];
  expect(rejected[0] && bytesOf(rejected[0])).toBe(fs.existsSync(rejected[1]) ? bytesOf(rejected[1]) : null);

  const second = await repairSessionLedger({ ...options, salvage: true });
  expect(second).toMatchObject({ repaired: 0, unparseable: 0, changes: [], unrepairable: counts.unrepairable });
  expect(bytesOf(ledger)).toBe(bytesOf(fixture("repaired.jsonl")));

  await restoreSessionLedger(options);
  expect(bytesOf(ledger)).toBe(bytesOf(fixture("damaged.jsonl")));
});
