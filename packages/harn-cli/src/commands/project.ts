// What the commands that concern a project have in common.
import { resolve } from "node:path";
import { findProjectRoot } from "@ledger/project";
import type { Flags } from "../command.js";
import type { Host } from "../host.js";

export const PROJECT_OPTION = {
  "--repo-root <path>": "the project (default: the one around the working directory)",
};

export const DRY_RUN_OPTION = { "--dry-run": "only preview; the default, and it wins over --apply" };

export function projectRoot(host: Host, { repoRoot }: Flags): string {
  return repoRoot === undefined ? findProjectRoot(host) : resolve(host.cwd, repoRoot);
}
