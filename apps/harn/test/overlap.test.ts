import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { git, repository, tempDir, write } from "../../../test-support/files.js";
import { HOOK, harn, hook } from "./harn.js";
import { ROOT } from "./manual.js";

/** An agent's process, which calls the hook once and stays. */
const AGENT = `const [hook, input] = process.argv.slice(1);
require("child_process").execFileSync(process.execPath, [hook, "claude-code"], { input });
console.log("ready");
process.stdin.resume();`;

describe.concurrent.each([
  ["with /proc", {}],
  ["as on macOS", { NODE_OPTIONS: `--require ${join(ROOT, "test-support/as-macos.cjs")}` }],
])("%s", (_, env) => {
  async function withFirstAgent() {
    const at = { cwd: repository(), env };
    await harn(["init", "--agent", "claude-code"], at);
    const editing = (session_id, file = "a.ts", cwd = at.cwd) => ({
      ...{ session_id, hook_event_name: "PreToolUse", tool_name: "Write", cwd },
      tool_input: { file_path: join(cwd, file) },
    });
    const first = spawn(process.execPath, ["-e", AGENT, HOOK, JSON.stringify(editing("first"))], {
      ...at,
      env: { ...process.env, ...env },
    });
    await once(first.stdout, "data");
    write(join(at.cwd, "a.ts"), "changed");
    const edit = async (...args) => (await hook("claude-code", editing(...args), at)).json;
    const stop = () => first.kill("SIGKILL") && once(first, "close");
    return { at, edit, stop };
  }

  test("a second agent is told once of another's uncommitted change, and is not blocked", async () => {
    const { at, edit, stop } = await withFirstAgent();
    const linked = join(tempDir(), "linked");
    git(at.cwd, "worktree", "add", linked);
    expect([await edit("second", "b.ts"), await edit("elsewhere", "a.ts", linked)]).toEqual([undefined, undefined]);
    const additionalContext = expect.stringMatching(
      /^harn: \w+ \(claude-code\) *.* is editing "a\.ts", which has uncommitted/,
    );
    expect(await edit("second")).toEqual({ hookSpecificOutput: { hookEventName: "PreToolUse", additionalContext } });
    expect(await edit("second")).toBeUndefined();
    git(at.cwd, "stash", "--include-untracked", "--", "a.ts");
    expect(await edit("third")).toBeUndefined();
    await stop();
  });

  test("an agent that was killed is not working, and is in no one's way", async () => {
    const { at, edit, stop } = await withFirstAgent();
    const activities = async (...flags) =>
      (await harn(["agents", "list", "--json", ...flags], at)).json.rows.map(({ activity }) => activity);
    expect(await activities()).toEqual(["working"]);
    await stop();
    expect([await activities(), await activities("--stale")]).toEqual([[], ["stopped"]]);
    expect(await edit("second")).toBeUndefined();
  });
});
