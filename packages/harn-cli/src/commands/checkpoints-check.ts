import { checkCheckpoints } from "@ledger/checkpoints";
import type { Command } from "../command.js";
import { printByCode } from "../output/findings.js";
import { nextAfter, summaryOf } from "../stores/checkpoints.js";
import { checkpointOptions, printNoStore, REPOSITORY_OPTION } from "./checkpoints.js";

export const checkpointsCheck: Command = {
  path: ["checkpoints", "check"],
  summary: "find sessions credited with commits that they did not make",
  description:
    "Checks the repository's checkpoint stores for leaked links, reviews listed as authors, twins, repeated slots, hash mismatches and dangling trailers. It reads git objects only: it never fetches, and writes nothing.",
  options: { "--since <ref>": "only the checkpoints of the commits after this one, up to HEAD", ...REPOSITORY_OPTION },
  examples: ["harn checkpoints check", "harn checkpoints check --since origin/main"],
  exitCodes: {
    0: "nothing above a note",
    1: "findings",
    2: "no findings, but something is unchecked; or it could not run",
  },
  failureKeys: () => ({ findings: [] }),

  async run(invocation) {
    const { flags, terminal } = invocation;
    invocation.host.tuneForTwoThreads();
    const check = await checkCheckpoints({ ...checkpointOptions(invocation), since: flags.since });
    const hasFindings = check.findings.some(({ severity }) => severity !== "note");
    if (check.fetch && !hasFindings) {
      printByCode(terminal, check.findings);
      printNoStore(terminal, check.fetch);
    } else {
      terminal.line(["strong", summaryOf(check)]);
      printByCode(terminal, check.findings);
      terminal.next(nextAfter(check, flags.repoRoot));
    }
    return { exitCode: check.ok ? 0 : hasFindings ? 1 : 2, json: check };
  },
};
