// What the commands on the coordination ledger have in common.
import { resolve } from "node:path";
import { CoordinationError } from "@ledger/coordination";
import { HarnError } from "@ledger/findings";
import { requireDirectory } from "@ledger/project";
import type { Command, Invocation } from "../command.js";
import { writeJson } from "../output/json.js";

export const ROOT_OPTION = {
  "--repo-root <path>": "the project (default: the nearest one with a coordination ledger)",
};

export function callerOptions({ host, flags, terminal }: Invocation) {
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

export class FlagError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** A failure exits 1. Under --json it is also `{error: {code, message}}` on stderr, where Harnery's callers look. */
export function coordinated(command: Command): Command {
  const run: Command["run"] = (invocation) => {
    const { repoRoot } = callerOptions(invocation);
    if (repoRoot) requireDirectory(repoRoot);
    return command.run(invocation).catch((failure: unknown) => {
      if (!(failure instanceof CoordinationError || failure instanceof HarnError || failure instanceof FlagError))
        throw failure;
      const error = { code: failure.code, message: failure.message };
      if (invocation.flags.json) writeJson(invocation.host.stderr, { error });
      else invocation.terminal.complain(`${error.code}: ${error.message}`);
      return { exitCode: 1, json: { ok: false, exitCode: 1, error } };
    });
  };
  return { ...command, exitCodes: { ...command.exitCodes, 2: "an unknown flag, or no such folder" }, run };
}
