import { shareRecords } from "@ledger/checkpoints";
import { plural } from "@ledger/findings";
import { command } from "../command.js";
import { REPOSITORY_OPTION } from "./checkpoints.js";
import { projectOptions } from "./project.js";

export const checkpointsShare = command({
  path: ["checkpoints", "share"],
  summary: "put this clone's records of who made each commit into a ref that you can push",
  description:
    "Copies the records of harn's git hook into a git ref, and has the hook add each further commit. They hold session ids, agents, verdicts, times and hashes, and no prompt or path. Each clone pushes to a ref of its own, so there is nothing to merge. It prints the commands to push and fetch them, and runs neither.",
  options: { "--off": "stop adding further commits; the ref stays", ...REPOSITORY_OPTION },
  examples: ["harn checkpoints share", "harn checkpoints share --off"],
  exitCodes: { 0: "done", 2: "it could not run" },

  async run(invocation) {
    const { host, flags, terminal } = invocation;
    const result = await shareRecords({ ...projectOptions(invocation), off: flags.off, now: host.now() });
    const { sharing, added, ref, push, fetch } = result;
    if (!sharing) terminal.line(`No further commit is added to ${ref}.`);
    else {
      terminal.line(`${plural(added, "record")} added to ${ref}. The git hook adds each further commit.`);
      if (push) terminal.next([push], "To publish them, now and after later commits:");
      else
        terminal.line("Nothing is recorded yet. After harn init and a commit, run this again for the command to push.");
      terminal.next([fetch], "To get everyone's, in any clone:");
    }
    return { exitCode: 0, json: result };
  },
});
