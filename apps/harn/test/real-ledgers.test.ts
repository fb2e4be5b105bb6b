// Ledgers written by other people's tools are not part of this repository. REAL_DATA_DIR names a copy.
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project, read, tempDir } from "../../../test-support/files.js";
import { harn, script, sessions } from "./harn.js";

const { REAL_DATA_DIR } = process.env;

const ENTRIES = {
  harn: {
    check: (args) => harn(["sessions", "check", ...args]),
    repair: (args) => harn(["sessions", "repair", ...args]),
  },
  scripts: {
    check: (args) => script("check-sessions-integrity.mjs", args),
    repair: (args) => script("repair-invalid-sessions.mjs", args),
  },
};

describe.runIf(REAL_DATA_DIR).each(Object.entries(ENTRIES))("through %s", (_, { check, repair }) => {
  test.each([
    ["session-orchestrator", 10, 10, 0],
    ["so-golden-invalid", 13, 10, 1],
    ["so-golden-mirror", 7, 0, 0],
  ])("%s", async (name, total, invalid, noteless) => {
    const original = fs.readFileSync(
      join(REAL_DATA_DIR, "ledgers", name, ".orchestrator/metrics/sessions.jsonl"),
      "utf8",
    );
    const { root, ledger } = project(original);
    const flags = ["--repo-root", root, "--json"];

    const before = (await check(flags)).json;
    const count = (kind) => before.findings.filter((finding) => finding.kind === kind).length;
    expect([before.total, count("schema-invalid"), count("mirror-skipped")]).toEqual([total, invalid, noteless]);
    expect(await repair(["--apply", ...flags])).toMatchObject({
      status: 0,
      json: { repaired: invalid, invalid_after: 0 },
    });
    expect(await check(flags)).toMatchObject({ status: 0, json: { total } });

    const repaired = read(ledger);
    expect(repaired.split("\n").filter((line, index) => line !== original.split("\n")[index])).toHaveLength(invalid);
    await repair(["--apply", ...flags]);
    expect(read(ledger)).toBe(repaired);
  });
});

test.runIf(REAL_DATA_DIR).each([
  ["session-orchestrator", 10, 0, 10],
  ["so-golden-invalid", 11, 1, 9],
  ["so-golden-mirror", 7, 0, 7],
])("census and notes of %s", async (name, canonical, unmeasured, created) => {
  const root = join(REAL_DATA_DIR, "ledgers", name);
  expect((await sessions("census", root, "--json")).json).toMatchObject({
    records: { canonical },
    abandoned: { total: unmeasured, classes: { unmeasured: { total: unmeasured } } },
  });
  const vault = tempDir();
  const { results } = (await sessions("mirror", root, "--json", "--vault-dir", vault)).json;
  const notes = results.filter(({ action }) => action === "created").map(({ path }) => read(join(vault, path)));
  expect(notes).toHaveLength(created);
  expect(notes.join()).not.toMatch(/undefined|\[object|NaN|0\/0\/0|=,/);
});
