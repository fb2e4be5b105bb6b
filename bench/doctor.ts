import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { writeProject } from "./ledger.js";
import type { Result, Setting } from "./measure.js";

const PROJECTS = 200;
/** The hooks that another suite has installed are a row of their own. */
const STORES = ["sessions", "coordination", "checkpoints", "transcripts"];

export function* doctorBenchmarks({ bench, scratch, harn }: Setting): Generator<Result> {
  const [top, home] = [join(scratch, "many"), join(scratch, "many-home")];
  const rootOf = (index: number) => join(top, `app-${index}`);
  for (let index = 0; index < PROJECTS; index++) {
    spawnSync(process.execPath, [harn, "demo", rootOf(index), "--no-repair"]);
    fs.cpSync(join(rootOf(index), ".claude/projects/demo"), join(home, `projects/${index}`), { recursive: true });
  }
  const doctor = (projects: number, ...args: string[]) => ({
    args: [harn, "doctor", "--json", ...args],
    env: { CLAUDE_CONFIG_DIR: home },
    isRight: (stdout: string) =>
      JSON.parse(stdout).stores.filter(({ kind }: { kind: string }) => STORES.includes(kind)).length === 4 * projects,
  });
  const [small, large] = [join(scratch, "small.html"), join(scratch, "large.html")];
  const one = doctor(1, "--repo-root", rootOf(0));
  const many = bench.compare({ base: one, ours: doctor(PROJECTS, "--recursive", top) }, 5);
  yield { work: `doctor --recursive, ${PROJECTS} projects`, ...many, against: "one project", target: 15 };

  const root = join(scratch, "many-findings");
  writeProject(root, 1_000_000);
  bench.compare(
    { small: doctor(1, "--repo-root", rootOf(0), "--html", small), large: doctor(1, root, "--html", large) },
    1,
  );
  const open = (path: string, search: string, count: RegExp) => ({
    args: ["--import", import.meta.resolve("tsx"), join(import.meta.dirname, "open-page.ts"), path, search],
    env: { CHROMIUM: process.env.CHROMIUM },
    isRight: (stdout: string) => count.test(stdout),
  });
  const works = { base: open(small, "schema_invalid", /of 2$/m), ours: open(large, "schema_invalid", /of 100,000$/m) };
  yield {
    work: "start Chromium, open and search a report of 100,000 invalid rows",
    ...bench.compare(works, 5),
    against: "7 findings",
  };
}
