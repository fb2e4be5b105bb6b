import { main } from "@ledger/harn-cli";
import manifest from "../package.json" with { type: "json" };

/** Runs harn with this process's arguments, after those that the entry point stands for. */
export function start(...command: string[]): Promise<void> {
  return main([...command, ...process.argv.slice(2)], { version: manifest.version });
}
