// V8 compiles a function when it is first called. So each bundle does some typical work before its code is stored.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import { join } from "node:path";
import type { load } from "../src/load.js";

const WARM_UPS: Record<string, string[][]> = {
  harn: [
    ["demo", "."],
    ["sessions", "check"],
    ["sessions", "check", "--json"],
  ],
};

const [name] = process.argv.splice(2);
if (name === undefined) {
  const home = fs.mkdtempSync(join(os.tmpdir(), "harn-build-"));
  const cwd = join(home, "project");
  fs.mkdirSync(cwd);
  const env = { PATH: process.env.PATH, HOME: home };
  try {
    for (const bundle of Object.keys(WARM_UPS))
      execFileSync(process.execPath, [...process.execArgv, import.meta.filename, bundle], { cwd, env });
  } finally {
    fs.rmSync(home, { recursive: true });
  }
} else {
  const loader: { load: typeof load } = createRequire(import.meta.url)("../dist/load.js");
  const { start, script, cachePath } = loader.load(name);
  for (const command of WARM_UPS[name] ?? []) await start(...command);
  fs.writeFileSync(cachePath, script.createCachedData());
  process.exitCode = 0;
}
