import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { dirname, join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { appendRows, readIfPresent, readIfReadable, withFile } from "../../../packages/jsonl/src/index.js";
import { project, tempDir, write } from "../../../test-support/files.js";
import { harn, hook } from "./harn.js";
import { machine, recorded } from "./hooked.js";

const KINDS = {
  "named pipe": (path) => execFileSync("mkfifo", [path]),
  directory: (path) => fs.mkdirSync(path),
  device: (path) => fs.symlinkSync("/dev/zero", path),
  async socket(path) {
    // A socket's own path must be short, and closing the server removes that name.
    const short = join(tempDir(), "s");
    const server = createServer().listen(short);
    await once(server, "listening");
    fs.renameSync(short, path);
    server.close();
  },
};

async function put(kind, path) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.rmSync(path, { force: true });
  await KINDS[kind](path);
  return path;
}

/** A project that is set up. A command that hangs there is killed, and so has no status. */
async function setUp() {
  const { root, env } = machine();
  const options = { cwd: root, env, timeout: 15_000, killSignal: "SIGKILL" };
  const run = (line) => harn(line.split(" "), options);
  const send = (hook_event_name, more = {}) =>
    hook("claude-code", { hook_event_name, session_id: "s1", cwd: root, ...more }, options);
  await run("init --agent claude-code");
  return { root, env, run, send };
}

test.each(Object.keys(KINDS))(
  "every way to open a file refuses a %s by name, and leaks no descriptor",
  async (kind) => {
    const path = await put(kind, join(tempDir(), "file"));
    const refusal = `${path}: it is a ${kind}, not a regular file`;
    const open = () => fs.readdirSync("/dev/fd").length;
    const before = open();
    expect(() => readIfPresent(path)).toThrow(`cannot read ${refusal}`);
    expect(() => appendRows(path, Buffer.from("{}\n"))).toThrow(`cannot append to ${refusal}`);
    expect(readIfReadable(path)).toBeUndefined();
    await expect(withFile(path, async () => {})).rejects.toThrow(`cannot read ${refusal}`);
    expect(open()).toBeLessThanOrEqual(before);
  },
);

describe("a named pipe", () => {
  test.each([
    [".harnery/ledgers/harn/head.json", "coordination"],
    [".harnery/ledgers/harn/active.ndjson", "coordination"],
    [".harnery/ledgers/harn-spool/1.json", "coordination"],
    [".harnery/ledgers/v3/genesis.json", "coordination"],
    [".orchestrator/metrics/sessions.jsonl", "sessions"],
    [".git/hooks/post-commit", "hooks"],
    [".claude/settings.json", "hooks"],
    [".claude/settings.local.json", "hooks"],
    [".codex/hooks.json", "hooks"],
    ["$CLAUDE_CONFIG_DIR/settings.json", "hooks"],
  ])("as %s is named by doctor, and holds up no hook", async (name, kind) => {
    const { root, env, run, send } = await setUp();
    const path = await put("named pipe", resolve(root, name.replace("$CLAUDE_CONFIG_DIR", env.CLAUDE_CONFIG_DIR)));
    const started = await send("SessionStart");
    expect([started.status, started.stdout]).toEqual([0, expect.not.stringContaining("deny")]);
    const { json } = await run("doctor --json");
    const store = json.stores.find((each) => each.kind === kind);
    expect(store.status).not.toBe("ok");
    expect(JSON.stringify(store)).toContain(path);
    expect(JSON.stringify(store)).toContain("it is a named pipe");
  });

  test.each([
    [".git/hooks/post-commit", "init --agent claude-code"],
    [".git/hooks/post-commit", "uninit"],
    [".claude/settings.json", "init --agent claude-code"],
    [".claude/settings.json", "uninit"],
    [".harnery/.gitignore", "uninit"],
    [".harnery/ledgers/harn/head.json", "ledger-v3 recover"],
    [".orchestrator/session.lock", "sessions backfill"],
    ["CLAUDE.md", "sessions mirror"],
    [".vault.yaml", "sessions mirror --vault-dir vault"],
  ])("as %s is refused by harn %s, and left alone", async (name, line) => {
    const { root, run } = await setUp();
    project("", root);
    write(join(root, "vault/note.md"), "");
    const path = await put("named pipe", join(root, name));
    const { status, stdout, stderr } = await run(line);
    expect(status).toBeGreaterThan(0);
    expect(stdout + stderr).toContain(`${path}: it is a named pipe`);
    expect(fs.statSync(path).isFIFO()).toBe(true);
  });

  test.each(["harn-snapshot.json", "harn-deliveries.json", "active/s1.json", `pid-map/${process.pid}`])(
    "as the disposable %s is passed over, and the session is recorded",
    async (name) => {
      const { root, run, send } = await setUp();
      await put("named pipe", join(root, ".harnery", name));
      expect((await send("PreToolUse", { tool_name: "Bash", tool_input: { command: "ls" } })).status).toBe(0);
      expect([recorded(root), (await run("ledger-v3 status")).status]).toEqual([["session.started"], 0]);
    },
  );

  test.each(["CLAUDE.md", ".harnery/ledgers/harn/head.json"])(
    "as %s does not keep the guard from denying",
    async (name) => {
      const { root, send } = await setUp();
      await put("named pipe", join(root, name));
      const tool_input = { command: "harn sessions repair --apply" };
      expect((await send("PreToolUse", { tool_name: "Bash", tool_input })).stdout).toContain('"deny"');
    },
  );
});
