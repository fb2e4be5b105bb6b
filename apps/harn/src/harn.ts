import { main } from "@ledger/harn-cli";
import { install } from "./install.js";

/** Runs harn with this process's arguments, after those that the entry point stands for. */
export function start(...command: string[]): Promise<void> {
  return main([...command, ...process.argv.slice(2)], install);
}
