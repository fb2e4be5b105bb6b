// What a user does before the client starts.
import fs from "node:fs";
import { join } from "node:path";
import { fieldsOf, itemsOf, type JsonObject } from "@ledger/findings";
import type { Client } from "../clients/client.js";
import { appServer } from "../clients/codex.js";
import { APP } from "../sandbox.js";

export interface Stage extends Client {
  /** The checkout that the user is in. A step may move it. */
  checkout: string;
}

export type Step = (stage: Stage) => unknown;

const isCodex = ({ installed }: Client) => installed.name === "codex";

export function harn(...args: string[]): Step {
  return async ({ sandbox, checkout }) => {
    const { status, stderr } = await sandbox.harn(args, { cwd: checkout });
    if (status !== 0) throw new Error(`harn ${args.join(" ")} failed: ${stderr}`);
  };
}

/** As the manual says, from this checkout. */
export const installPlugin: Step = async ({ sandbox, installed, model }) => {
  for (const words of [
    ["marketplace", "add", join(APP, "../..")],
    ["install", "harn@harn"],
  ]) {
    const { status, stdout, stderr } = await sandbox.run([...installed.command, "plugin", ...words], {
      env: model.proxySettings,
    });
    if (status !== 0) throw new Error(`claude plugin ${words[0]} failed: ${stdout}${stderr}`);
  }
};

/** So that "harn uninit" keeps the ledger. */
export const recordHistory: Step = ({ sandbox }) => sandbox.git("commit", "--allow-empty", "-m", "History");

export const cloneAsTeammate: Step = (stage) => moveTo(stage, "clone", (path) => ["clone", ".", path]);

export const inWorktree: Step = (stage) => moveTo(stage, "worktree", (path) => ["worktree", "add", path]);

function moveTo(stage: Stage, name: string, command: (path: string) => string[]): void {
  const { sandbox } = stage;
  sandbox.git("add", "--all");
  sandbox.git("commit", "-m", "Share the settings");
  stage.checkout = join(sandbox.root, name);
  sandbox.git(...command(stage.checkout));
}

/** What husky 9 does at every install: it points git at a folder of its own, and writes the hooks there anew. */
export const runHusky: Step = ({ sandbox, checkout }) => {
  const folder = join(checkout, ".husky/_");
  sandbox.write(join(folder, ".gitignore"), "*");
  sandbox.write(join(folder, "post-commit"), "#!/bin/sh\n[ ! -f .husky/post-commit ] || sh -e .husky/post-commit\n");
  fs.chmodSync(join(folder, "post-commit"), 0o755);
  sandbox.git("config", "core.hooksPath", ".husky/_");
};

const settingsOf = (stage: Stage) =>
  join(stage.checkout, isCodex(stage) ? ".codex/hooks.json" : ".claude/settings.json");

export const commentSettings: Step = (stage) => rewrite(settingsOf(stage), /^/, "// Ours\n");

export function addSettings(values: JsonObject): Step {
  return (stage) => rewrite(settingsOf(stage), /^\{/, `${JSON.stringify(values).slice(0, -1)},`);
}

export const quoteTimeouts: Step = (stage) => rewrite(settingsOf(stage), /"timeout": (\d+)/g, '"timeout": "$1"');

export function setGuardMatcher(matcher: string): Step {
  return (stage) => rewrite(settingsOf(stage), /"matcher": "Bash[^"]*"/, `"matcher": ${JSON.stringify(matcher)}`);
}

export function startGitHookWith(line: string): Step {
  return ({ checkout }) => rewrite(join(checkout, ".git/hooks/post-commit"), /\n/, `\n${line}\n`);
}

export const retune: Step = ({ checkout }) =>
  rewrite(join(checkout, ".codex/hooks.json"), /"timeout": \d+/g, '"timeout": 2');

function rewrite(path: string, pattern: RegExp, replacement: string): void {
  fs.writeFileSync(path, fs.readFileSync(path, "utf8").replace(pattern, replacement));
}

export const turnHooksOff: Step = (stage) =>
  isCodex(stage)
    ? configureCodex(stage, async () => ["features", { hooks: false }])
    : stage.sandbox.write(join(stage.sandbox.env.CLAUDE_CONFIG_DIR, "settings.json"), '{"disableAllHooks":true}');

export const trust: Step = (stage) => setTrust(stage, "trusted");

export const distrust: Step = (stage) => setTrust(stage, "untrusted");

function setTrust(stage: Stage, level: string): Promise<void> {
  return configureCodex(stage, async () => ["projects", { [stage.checkout]: { trust_level: level } }]);
}

/** Approves every hook that Codex lists, under Codex's own key and hash. */
export const approve: Step = (stage) =>
  configureCodex(stage, async (call) => {
    const [{ hooks } = {}] = itemsOf((await call("hooks/list", { cwds: [stage.checkout] })).data).map(fieldsOf);
    const states = itemsOf(hooks)
      .map(fieldsOf)
      .map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]);
    return ["hooks.state", Object.fromEntries(states)];
  });

type Call = (method: string, params: JsonObject) => Promise<JsonObject>;

export async function hasHooks(client: Client): Promise<boolean> {
  if (!isCodex(client)) return true;
  return withCodex(client, (call) =>
    call("hooks/list", { cwds: [client.sandbox.project] }).then(
      () => true,
      (error: unknown) => (/unknown variant `hooks\/list`/.test(String(error)) ? false : Promise.reject(error)),
    ),
  );
}

/** Codex writes its own config, so that doctor reads the real thing. */
async function configureCodex(client: Client, edit: (call: Call) => Promise<[string, JsonObject]>): Promise<void> {
  if (!isCodex(client)) return;
  await withCodex(client, async (call) => {
    const [keyPath, value] = await edit(call);
    await call("config/value/write", { keyPath, value, mergeStrategy: "upsert" });
  });
}

async function withCodex<T>(client: Client, work: (call: Call) => Promise<T>): Promise<T> {
  const { talk, call } = await appServer(client, {});
  try {
    return await work(call);
  } finally {
    await talk.close();
  }
}
