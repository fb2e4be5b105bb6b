import { type CheckpointRepair, KEEP_REASONS, repairCheckpoints, restoreCheckpoints } from "@ledger/checkpoints";
import { plural } from "@ledger/findings";
import type { Command, Invocation } from "../command.js";
import { checkpointCommand, checkpointOptions, printNoStore, REPOSITORY_OPTION } from "./checkpoints.js";
import { CALLER_ERRORS, WRITE_OPTIONS } from "./sessions-write.js";

const OPTIONS = {
  "--apply": "write the new commit, and move the ref",
  "--dry-run": WRITE_OPTIONS["--dry-run"],
  ...REPOSITORY_OPTION,
};
const EXIT_CODES = {
  0: "done, or previewed",
  1: "a bad flag, or a store that may not be written",
  2: "a git error, or the store moved meanwhile",
  3: "the new commit failed verification, and no ref was moved",
};

export const checkpointsRepair: Command = {
  path: ["checkpoints", "repair"],
  summary: "preview removing links that did not contribute, or remove them with --apply",
  description:
    "Removes the links that are proven not to have contributed, as one new commit on the store's ref. It never empties a checkpoint, loses the only copy of a message, rewrites history or pushes.",
  options: OPTIONS,
  examples: ["harn checkpoints repair", "harn checkpoints repair --apply"],
  exitCodes: { ...EXIT_CODES, 4: "links that did not contribute had to stay" },
  callerErrors: CALLER_ERRORS,

  async run(invocation) {
    const { flags, terminal } = invocation;
    const report = await repairCheckpoints({ ...checkpointOptions(invocation), apply: flags.apply && !flags.dryRun });
    if (report.fetch) printNoStore(terminal, report.fetch);
    else printRepair(invocation, report);
    const exitCode = report.ok ? (report.kept.some(({ reason }) => reason !== "review") ? 4 : 0) : 3;
    return { exitCode, json: { ...report, exitCode } };
  },
};

export const checkpointsRestore: Command = {
  path: ["checkpoints", "restore"],
  summary: "preview undoing a checkpoint repair, or undo it with --apply",
  description:
    "Puts back the links that the latest repair removed, as a new commit. Checkpoints added since stay. It refuses if a repaired checkpoint has changed since.",
  options: OPTIONS,
  examples: ["harn checkpoints restore", "harn checkpoints restore --apply"],
  exitCodes: EXIT_CODES,
  callerErrors: CALLER_ERRORS,

  async run(invocation) {
    const { flags, terminal } = invocation;
    const report = await restoreCheckpoints({ ...checkpointOptions(invocation), apply: flags.apply && !flags.dryRun });
    const count = plural(report.checkpoints.length, "checkpoint");
    terminal.line([
      "strong",
      report.repair === null
        ? "Nothing left to undo."
        : `${count} ${report.mode === "apply" && report.ok ? "" : "to "}put back as before the repair`,
    ]);
    if (report.repair !== null) printOutcome(invocation, report, "restore");
    const exitCode = report.ok ? 0 : 3;
    return { exitCode, json: { ...report, exitCode } };
  },
};

function printRepair(invocation: Invocation, report: CheckpointRepair): void {
  const { terminal, flags } = invocation;
  const groups = new Map<string, string[]>();
  const note = (key: string, checkpoint: string) => groups.set(key, [...(groups.get(key) ?? []), checkpoint]);
  for (const { session_id, reason, checkpoint } of report.removed)
    note(`- ${session_id} (${reason}) leaves`, checkpoint);
  for (const { session_id, why, checkpoint } of report.kept)
    note(`= ${session_id} stays, as ${KEEP_REASONS[why]}, in`, checkpoint);
  for (const [lead, ids] of groups) {
    terminal.line(
      [lead.startsWith("-") ? "before" : "faint", lead],
      ` ${ids.slice(0, 3).join(", ")}${ids.length > 3 ? ` and ${ids.length - 3} more` : ""}`,
    );
  }
  const { length } = report.removed;
  terminal.line([
    "strong",
    length === 0
      ? "Nothing to remove."
      : `${plural(length, "link")} ${report.mode === "apply" && report.ok ? "removed" : "to remove"}`,
  ]);
  if (length === 0) return;
  if (report.other_copies.length > 0)
    terminal.line([
      "faint",
      `Older copies of these checkpoints stay as they are in ${report.other_copies.join(", ")}.`,
    ]);
  printOutcome(invocation, report, "repair");
  if (report.mode === "apply" && report.ok)
    terminal.line(`To undo: ${checkpointCommand(flags.repoRoot, "restore", "--apply")}`);
}

function printOutcome(
  { terminal, flags }: Invocation,
  { ok, mode, refs }: Pick<CheckpointRepair, "ok" | "mode" | "refs">,
  verb: string,
): void {
  if (!ok) terminal.line(["alert", "The new commit failed verification, so no ref was moved."]);
  else if (mode === "apply") {
    const moved =
      refs.length === 1
        ? `${refs[0]?.ref} is now at ${refs[0]?.to?.slice(0, 12)}`
        : `${refs.length} refs have a new commit`;
    terminal.line(["ok", "Verified."], ` ${moved}. Nothing was pushed.`);
  } else {
    terminal.line("This was a preview. Nothing was written.");
    terminal.next([checkpointCommand(flags.repoRoot, verb, "--apply")]);
  }
}
