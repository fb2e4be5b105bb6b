import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { snapshot, tempDir } from "../../../test-support/files.js";
import { harn, shell } from "./harn.js";
import { readersProject } from "./manual.js";

test("harn alone checks the project that it is in", async () => {
  const place = await readersProject();
  const { status, stdout } = await harn([], place);
  expect(status).toBe(0);
  expect(stdout.startsWith((await harn(["doctor"], place)).stdout)).toBe(true);
});

test("outside a project it looks at the whole machine, writes nothing, and its advice leads to the repair", async () => {
  const { env } = await readersProject();
  fs.rmSync(join(env.HOME, "node_modules"), { recursive: true });
  const [place, before] = [{ cwd: env.HOME, env }, snapshot(env.HOME)];
  const { stdout } = await harn([], place);
  expect(stdout).toMatch(/^On this machine: 1 transcript.*resume will forget 10 of 12 messages.*Next:/s);
  expect(snapshot(env.HOME)).toEqual(before);
  await shell(`${/harn transcripts repair.*/.exec(stdout)[0]} --apply`, place);
  expect((await harn(["--json"], place)).json).toMatchObject({ scope: "machine", ok: true, sessions: [] });
});

test("on a machine with no session it says so, and offers the demo", async () => {
  expect((await harn([], { cwd: tempDir() })).stdout).toMatch(/has no session of Claude Code.*harn demo/s);
});

test("every defect says what it costs the user", async () => {
  const { defects } = (await harn(["explain", "--json"])).json;
  expect(defects.filter(({ cost }) => !cost).map(({ code }) => code)).toEqual([]);
});
