import { checkMain } from "@ledger/harn-cli/check";
import { install } from "./install.js";

/** As in `harn.ts`, for a command line that starts with `sessions check`. */
export function start(...command: string[]): Promise<void> {
  return checkMain([...command, ...process.argv.slice(2)], install);
}
