import fs from "node:fs";
import { join } from "node:path";
import { accept, doctor } from "@ledger/doctor";
import fc from "fast-check";
import { expect, test } from "vitest";
import { project, read, snapshot, tempDir, write } from "../../../test-support/files.js";
import { lines, row } from "../../../test-support/records.js";
import { damaged } from "./damaged.js";

const HOPELESS = row({ session_type: "other" });
const at = (cwd) => ({ cwd, env: process.env });
const listIn = (root) => join(root, ".harn/accepted.json");
const tally = async (root) => {
  const { ok, projects } = await doctor(at(root));
  const [{ findings, accepted }] = projects[0].stores;
  return { ok, open: findings.map(({ line }) => line), accepted: accepted.length };
};

async function accepted(content = lines(HOPELESS, "junk")) {
  const made = project(content);
  await accept(at(made.root));
  return made;
}

test("a finding stays accepted wherever its line moves, however the file is saved, and in a copy of the project", async () => {
  const { root } = await accepted();
  const order = fc.shuffledSubarray([HOPELESS, "junk", row(), row({ session_id: "b" }), ""], { minLength: 5 });
  await fc.assert(
    fc.asyncProperty(order, fc.constantFrom("\n", "\r\n"), fc.constantFrom("", "\ufeff"), async (rows, end, bom) => {
      const copy = project(bom + rows.join(end) + end).root;
      write(listIn(copy), bom + read(listIn(root)).replaceAll("\n", end));
      expect(await tally(copy)).toEqual({ ok: true, open: [], accepted: 2 });
    }),
    { numRuns: 25 },
  );
});

test.each([
  ["another record with the same fault", row({ session_type: "other", session_id: "b" })],
  ["a second copy of an accepted line", HOPELESS],
])("%s is new, and fails", async (_, line) => {
  const { root, ledger } = await accepted();
  fs.appendFileSync(ledger, lines(line));
  expect(await tally(root)).toEqual({ ok: false, open: [3], accepted: 2 });
  await accept(at(root));
  expect(await tally(root)).toEqual({ ok: true, open: [], accepted: 3 });
});

test("a dry run, an unknown code and a second accept write nothing, and a code accepts only its kind", async () => {
  const { root } = project(lines(HOPELESS, "junk"));
  let before = snapshot(root);
  expect((await accept({ ...at(root), dryRun: true })).projects[0].added).toHaveLength(2);
  await expect(accept({ ...at(root), codes: ["bad_lien"] })).rejects.toMatchObject({ code: "bad_argument" });
  expect(snapshot(root)).toEqual(before);

  await accept({ ...at(root), codes: ["bad_line"] });
  before = snapshot(root);
  await accept({ ...at(root), codes: ["bad_line"] });
  expect([await tally(root), snapshot(root)]).toEqual([{ ok: false, open: [1], accepted: 1 }, before]);
  expect(JSON.parse(read(listIn(root)))).toMatchObject({ version: 1, findings: [{ code: "bad_line" }] });
});

test.each([
  ["<<<<<<< HEAD\n", "not a list"],
  ['{"version":2,"findings":[]}', "later version"],
])("a list that reads %j makes the project unchecked, and is not overwritten", async (text, cause) => {
  const { root } = project(lines(HOPELESS));
  write(listIn(root), text);
  expect(await doctor(at(root))).toMatchObject({ ok: false, projects: [{ error: expect.stringContaining(cause) }] });
  expect([(await accept(at(root))).ok, read(listIn(root))]).toEqual([false, text]);
});

test("an accepted coordination ledger still has its recovery named", async () => {
  const place = await damaged(["coordination"]);
  await accept(place);
  expect(await doctor(place)).toMatchObject({
    ok: true,
    next: expect.arrayContaining([expect.stringContaining("recover")]),
  });
});

test("a transcript that cannot be read is accepted only by name, and is still shown as unchecked", async () => {
  const place = await damaged([]);
  write(join(place.cwd, ".claude/projects", place.cwd.replace(/[^a-z0-9]/gi, "-"), "s.jsonl"), "junk\n");
  expect((await accept(place)).ok).toBe(false);
  await accept({ ...place, codes: ["transcript_unchecked"] });
  expect(await doctor(place)).toMatchObject({ ok: true, projects: [{ status: "unchecked" }] });
});

test("what could not be read is not accepted", async () => {
  const root = tempDir();
  fs.mkdirSync(join(root, ".orchestrator/metrics/sessions.jsonl"), { recursive: true });
  expect([(await accept(at(root))).ok, (await doctor(at(root))).isUnchecked]).toEqual([false, true]);
});
