import fs from "node:fs";
import { basename, join } from "node:path";
import { history, prune, repair, undo } from "@ledger/doctor";
import { expect, test } from "vitest";
import { project, read, sidecars, snapshot, write } from "../../../test-support/files.js";
import { lines, row } from "../../../test-support/records.js";
import { damaged } from "./damaged.js";
import { notesStore } from "./notes-store.mjs";

const inDays = (days) => () => new Date(Date.now() + days * 86_400_000);
const fates = ({ files }) => files.map(({ path, status }) => `${/\.(\w+)-[^.]*$/.exec(path)[1]} ${status}`);

async function repaired(content = lines(row({ total_files_changed: undefined }))) {
  const { root: cwd, ledger } = project(content);
  const place = { cwd, env: process.env };
  const { run } = await repair({ ...place, optIn: ["all"], apply: true });
  return { place, ledger, run, prune: (options) => prune({ ...place, now: inDays(31), apply: true, ...options }) };
}

test("a backup goes after 30 days and only with apply; its run stays in history, and cannot be undone", async () => {
  const { place, ledger, run, prune } = await repaired();
  const before = snapshot(place.cwd);
  expect(fates(await prune({ apply: false }))).toEqual(["bak previewed"]);
  expect(fates(await prune({ now: inDays(29) }))).toEqual(["bak recent"]);
  expect(snapshot(place.cwd)).toEqual(before);

  expect([fates(await prune()), sidecars(ledger, "bak")]).toEqual([["bak removed"], []]);
  expect((await history(place)).runs).toMatchObject([{ run, undone: false }]);
  expect((await undo({ ...place, apply: true })).steps).toMatchObject([
    { status: "refused", reason: expect.stringContaining("pruned") },
  ]);
});

test("a line that was set aside stays, also when its run is named, until its file is", async () => {
  const { ledger, run, prune } = await repaired(lines(row(), "half a rec"));
  expect(fates(await prune({ names: [run], now: inDays(0) }))).toEqual(["bak removed", "rejected needed"]);
  const [rejected] = sidecars(ledger, "rejected");
  expect(read(rejected)).toContain("half a rec");
  expect(fates(await prune({ names: [basename(rejected)] }))).toEqual(["rejected removed"]);
  await expect(prune({ names: [ledger] })).rejects.toMatchObject({ code: "bad_argument" });
});

test.each([
  ["the rejected file was deleted", (ledger) => fs.rmSync(sidecars(ledger, "rejected")[0])],
  ["a row reached it late", (ledger) => fs.appendFileSync(sidecars(ledger, "bak")[0], lines('{"late":1}'))],
  ["the ledger has lost its rows", (ledger) => write(ledger, "")],
  ["the ledger is gone", (ledger) => fs.rmSync(ledger)],
])("a backup stays when %s", async (_, change) => {
  const { ledger, prune } = await repaired(lines(row(), "half a rec"));
  change(ledger);
  expect([fates(await prune())[0], sidecars(ledger, "bak").length]).toEqual(["bak needed", 1]);
});

test.each(["0", "30", "2026", "T"])("%s names no run, though an id may hold it", async (name) => {
  const { ledger, prune, run } = await repaired();
  await expect(prune({ names: [name] })).rejects.toMatchObject({ code: "bad_argument" });
  expect(sidecars(ledger, "bak")).toHaveLength(1);
  expect(fates(await prune({ names: [run.split("-")[1]] }))).toEqual(["bak removed"]);
});

test.each([
  ['{"text":"b","to":"a","draft":true}', '{"text":"a","to":"b","draft":true}'],
  ['{"text":"a","draft":true}', '{"text":"a","draft":false}'],
])("the removed line %s is not taken for %s", async (removed, appended) => {
  const place = { ...(await damaged([])), stores: [notesStore], apply: true };
  const notes = write(join(place.cwd, "notes.jsonl"), lines('{"text":"x","tags":[]}', removed));
  await repair({ ...place, optIn: ["draft"] });
  fs.appendFileSync(notes, lines(appended));
  expect(fates(await prune({ ...place, now: inDays(31) }))).toEqual(["bak needed"]);
});

test("a backup stays when it alone has a line that an opt-in repair removed", async () => {
  const place = { ...(await damaged(["notes"])), stores: [notesStore], apply: true };
  await repair({ ...place, optIn: ["draft"] });
  expect((await prune({ ...place, now: inDays(31) })).files).toMatchObject([
    { status: "needed", reason: "it holds the only copy of 1 line, from line 2" },
  ]);
});
