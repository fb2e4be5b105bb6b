// V8 compiles a function when it is first called. So each bundle does some typical work before its code is stored.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import { join } from "node:path";
import type { load } from "../src/load.js";

const HOOK_CALLS = [
  "git status --short && npm test 2>&1 | tail -n 20",
  'cd "$PWD"; for f in *.md; do grep -n "a" "$f" > /dev/null; done',
  "jq -c . .orchestrator/metrics/sessions.jsonl | sed -i 1d .orchestrator/metrics/sessions.jsonl",
].map((command) => ({ tool_name: "Bash", tool_input: { command } }));

/** Arguments, and for the hook a payload. The hook finds the project that the demo leaves. */
const WARM_UPS: Record<string, [args: string[], payload?: object][]> = {
  harn: [[["demo", "."]], [["demo", "../damaged", "--no-repair"]]],
  check: [[], ["--json"]].map((flags) => [["sessions", "check", "--repo-root", "../damaged", ...flags]]),
  keep: [[], ["--json"]].map((flags) => [["transcripts", "keep", "--all", ...flags]]),
  hook: [...HOOK_CALLS, { tool_name: "Edit", tool_input: { file_path: "a.txt" } }].map((call) => [
    ["claude-code"],
    { hook_event_name: "PreToolUse", session_id: "demo-first", ...call },
  ]),
};

const [name] = process.argv.splice(2);
if (name === undefined) {
  const home = fs.mkdtempSync(join(os.tmpdir(), "harn-build-"));
  const cwd = join(home, "project");
  fs.mkdirSync(cwd);
  fs.mkdirSync(join(home, ".claude/projects/app"), { recursive: true });
  fs.writeFileSync(join(home, ".claude/projects/app/session.jsonl"), "{}\n");
  const env = { PATH: process.env.PATH, HOME: home };
  try {
    for (const bundle of Object.keys(WARM_UPS))
      execFileSync(process.execPath, [...process.execArgv, import.meta.filename, bundle], { cwd, env });
  } finally {
    fs.rmSync(home, { recursive: true });
  }
} else {
  const loader: { load: typeof load } = createRequire(import.meta.url)("../dist/load.js");
  // V8 rejects stored code that was made under other flags, and some commands set their own.
  Object.assign(process.getBuiltinModule("node:v8"), { setFlagsFromString() {} });
  const { start, script, cachePath } = loader.load(name);
  for (const [args, payload] of WARM_UPS[name] ?? []) {
    // A new file takes the lowest free descriptor, which makes it stdin.
    fs.writeFileSync("../payload.json", JSON.stringify(payload ?? {}));
    fs.closeSync(0);
    fs.openSync("../payload.json", "r");
    await start(...args);
  }
  fs.writeFileSync(cachePath, script.createCachedData());
  process.exitCode = 0;
}
