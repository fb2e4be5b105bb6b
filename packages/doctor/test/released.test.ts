// The fixtures are the demo project after each store's own repair, as that commit of harn left it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { history, prune, repair, undo } from "@ledger/doctor";
import { expect, test } from "vitest";
import { git, read, repository, sidecars } from "../../../test-support/files.js";
import { V1 } from "../../checkpoints/test/stores.js";
import { ledgerIn } from "./damaged.js";

const RELEASED = join(import.meta.dirname, "fixtures/cba3e37");

function repairedEarlier() {
  const cwd = repository();
  const sessions = join(cwd, ".claude/projects", cwd.replace(/[^a-z0-9]/gi, "-"));
  const places = { metrics: ".orchestrator/metrics", "harn-recoveries": ".harnery/ledgers/harn-recoveries" };
  for (const [from, to] of Object.entries(places)) fs.cpSync(join(RELEASED, from), join(cwd, to), { recursive: true });
  fs.cpSync(join(RELEASED, "transcripts"), sessions, { recursive: true });
  execFileSync("git", ["fast-import", "--quiet"], { cwd, input: fs.readFileSync(join(RELEASED, "repo.fi")) });
  const place = { cwd, env: { ...process.env, CLAUDE_CONFIG_DIR: join(cwd, ".claude") } };
  return { place, files: [ledgerIn(cwd), join(sessions, "de300000-0000-4000-8000-000000000000.jsonl")] };
}

test("each repair of the first release is a run in history, and undo gives back every byte", async () => {
  const { place, files } = repairedEarlier();
  const originals = files.map((path) => read(sidecars(path, "bak")[0]));
  const tree = git(place.cwd, "rev-parse", `${V1}~1^{tree}`);
  expect(files.filter((path, at) => read(path) === originals[at])).toEqual([]);

  const { runs } = await history(place);
  const stores = ["transcripts", "checkpoints", "coordination", "sessions", "sessions"];
  expect(runs.map(({ steps }) => steps.map(({ store }) => store).join())).toEqual(stores);
  for (const { run } of runs.toSpliced(2, 1))
    expect(await undo({ ...place, apply: true })).toMatchObject({ ok: true, run, steps: [{ status: "applied" }] });

  expect([files.map(read), git(place.cwd, "rev-parse", `${V1}^{tree}`)]).toEqual([originals, tree]);
  expect((await history(place)).runs.map(({ undone }) => undone)).toEqual([true, true, false, true, true]);
  expect((await repair({ ...place, optIn: ["all"], apply: true })).steps.map(({ status }) => status)).toEqual(
    Array(3).fill("applied"),
  );
});

test("what the first release set aside outlives a prune", async () => {
  const { place, files } = repairedEarlier();
  const pruning = await prune({ ...place, olderThanDays: 0, now: () => new Date("2100-01-01"), apply: true });
  expect(pruning.files.find(({ path }) => path.includes(".rejected-")).status).toBe("needed");
  expect([sidecars(files[0], "rejected").length, sidecars(files[1], "bak")]).toEqual([1, []]);
});
