import { hookMain } from "@ledger/harn-cli/hook";
import { install } from "./install.js";

/** Runs harn-hook with this process's arguments, after those given. */
export function start(...args: string[]): Promise<void> {
  return hookMain([...args, ...process.argv.slice(2)], install);
}
