import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { ROOT } from "./workspaces.js";

// As from a user's shell: without what pnpm put in our environment, and without the checkout's tools on PATH.
export const userEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_|pnpm_|PNPM_|GIT_(DIR|WORK|INDEX)|INIT_CWD|NODE_PATH)/.test(name),
    ),
  ),
  PATH: process.env.PATH?.split(":")
    .filter((folder) => !folder.startsWith(ROOT))
    .join(":"),
};

export function run(
  cwd: string,
  [command, ...args]: [string, ...string[]],
  env: NodeJS.ProcessEnv = process.env,
): string {
  const { status, stdout, stderr, error } = spawnSync(command, args, { cwd, env, encoding: "utf8" });
  assert.equal(status, 0, `${command} ${args.join(" ")}\n${error ?? ""}${stdout}${stderr}`);
  return stdout;
}
