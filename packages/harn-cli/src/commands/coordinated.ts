// What the commands on the coordination ledger have in common.
import { resolve } from "node:path";
import { HarnError } from "@ledger/findings";
import { requireDirectory } from "@ledger/project";
import { type Command, command, type Invocation, type Options } from "../command.js";
import { writeJson } from "../output/json.js";

export const ROOT_OPTION = {
  "--repo-root <path>": "the project (default: the nearest one with a coordination ledger)",
};

export function callerOptions({ host, flags, terminal }: Invocation<typeof ROOT_OPTION & { "--root <path>": string }>) {
  const root = flags.repoRoot ?? flags.root;
  const { cwd, env, parentPid } = host;
  return {
    cwd,
    env,
    parentPid,
    repoRoot: root && resolve(cwd, root),
    now: host.now(),
    onProgress: terminal.showProgress,
  };
}

/** A failure exits 1. Under --json it is also `{error: {code, message}}` on stderr, where Harnery's callers look. */
export function coordinated<Declared extends Options>(definition: Command<Declared>): Command {
  const run: Command<Declared>["run"] = (invocation) => {
    const { repoRoot } = callerOptions(invocation);
    if (repoRoot) requireDirectory(repoRoot);
    return definition.run(invocation).catch((failure: unknown) => {
      if (!(failure instanceof HarnError)) throw failure;
      const error = { code: failure.code, message: failure.message };
      if (invocation.flags.json) writeJson(invocation.host.stderr, { error });
      else invocation.terminal.complain(`${error.code}: ${error.message}`);
      return { exitCode: 1, json: { ok: false, exitCode: 1, error } };
    });
  };
  return command({
    ...definition,
    exitCodes: { ...definition.exitCodes, 2: "an unknown flag, or no such folder" },
    run,
  });
}
