import { metricsFolder } from "@ledger/project";
import { Events, type ReadOptions } from "./events.js";
import { readSkills, type Skills } from "./skills.js";

/** Everything that sessions leave behind besides their ledger rows. */
export interface History {
  events: Events;
  skills: Skills;
}

/** `checkout` differs from `ledgerRoot` in a linked worktree, which shares the events but logs its own skill calls. */
export async function readHistory(ledgerRoot: string, checkout: string, options: ReadOptions): Promise<History> {
  return {
    events: await Events.read(metricsFolder(ledgerRoot), options),
    skills: await readSkills([ledgerRoot, checkout].map(metricsFolder), options.signal),
  };
}
