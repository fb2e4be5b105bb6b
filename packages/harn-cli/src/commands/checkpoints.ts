// What the commands on checkpoints have in common.
import type { CheckpointOptions } from "@ledger/checkpoints";
import { shellCommand } from "@ledger/findings";
import { usageError } from "../arguments.js";
import type { Command, Invocation } from "../command.js";
import type { Terminal } from "../output/terminal.js";

export const REPOSITORY_OPTION = {
  "--repo-root <path>": "the repository, which may be bare (default: the one around the working directory)",
};

export function checkpointOptions({ host, flags, terminal }: Invocation): CheckpointOptions {
  return { cwd: host.cwd, env: host.env, repoRoot: flags.repoRoot, onProgress: terminal.showProgress };
}

export function checkpointCommand(root: string | undefined, ...words: string[]): string {
  return shellCommand("harn", "checkpoints", ...words, ...(root === undefined ? [] : ["--repo-root", root]));
}

export function sessionArgument({ args: [session] }: Invocation, command: Command): string {
  if (!session) throw usageError(command.path, 'give a session id, or its start; "harn checkpoints list" shows them');
  return session;
}

export function printNoStore(terminal: Terminal, fetch: string): void {
  terminal.line("There is no checkpoint store in this repository.");
  terminal.next([fetch], "If a remote has one, this brings it:");
}
