import { keepMain } from "@ledger/harn-cli/keep";
import { install } from "./install.js";

/** As in `harn.ts`, for a command line that starts with `transcripts keep`. */
export function start(...command: string[]): Promise<void> {
  return keepMain([...command, ...process.argv.slice(2)], install);
}
