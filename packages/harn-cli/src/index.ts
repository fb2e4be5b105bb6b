import { COMMANDS } from "./commands/index.js";
import type { Install } from "./host.js";
import { runInProcess } from "./process.js";

/** Runs harn in this process and sets its exit code. */
export function main(argv: readonly string[], install: Install): Promise<void> {
  return runInProcess(COMMANDS, argv, install);
}
