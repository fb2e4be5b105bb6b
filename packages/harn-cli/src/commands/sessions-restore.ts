import { plural } from "@ledger/findings";
import { restoreSessionLedger, type SessionRestoreReport } from "@ledger/repair-engine";
import type { Command, Invocation } from "../command.js";
import {
  CALLER_ERRORS,
  commandFor,
  printWriterNews,
  WRITE_EXIT_CODES,
  WRITE_OPTIONS,
  writeOptions,
} from "./sessions-write.js";

export const sessionsRestore: Command = {
  path: ["sessions", "restore"],
  summary: "preview undoing a repair, or undo it with --apply",
  description:
    "Undoes a repair and keeps the rows appended since. It refuses if the repaired part has been edited, and makes a backup of its own first.",
  options: {
    "--from <backup>":
      "the backup to return to (default: that of the latest repair that changed bytes and still stands)",
    ...WRITE_OPTIONS,
  },
  examples: ["harn sessions restore", "harn sessions restore --apply", 'harn sessions restore --from "$BACKUP"'],
  exitCodes: {
    0: "done, previewed, or nothing left to undo",
    ...WRITE_EXIT_CODES,
    1: "a bad flag, no usable backup, or a target that may not be written",
  },
  callerErrors: CALLER_ERRORS,

  async run(invocation) {
    const report = await restoreSessionLedger({ ...writeOptions(invocation), from: invocation.flags.from });
    print(invocation, report);
    const exitCode = report.ok ? 0 : 3;
    return { exitCode, json: { ...report, exitCode } };
  },
};

function print(invocation: Invocation, report: SessionRestoreReport): void {
  const { terminal } = invocation;
  const { file, from, backup_path: backup } = report;
  const kept = report.kept_lines > 0 ? `, keeping ${plural(report.kept_lines, "line")} appended since` : "";
  if (from === null) {
    terminal.line(`${file}: `, ["strong", "nothing left to undo"]);
  } else if (!report.ok) {
    terminal.line(["alert", `The result failed verification, so it was not kept: ${file} is as it was.`]);
  } else if (backup === null) {
    terminal.line(`${file} would return to ${from}${kept}.`);
    terminal.line("This was a preview. Nothing was written.");
    terminal.next([commandFor(invocation, report, "restore", "--from", from, "--apply")]);
  } else {
    terminal.line(`${file} is restored from ${from}${kept}.`);
    terminal.line(["ok", "Verified."], ` Backup: ${backup}`);
    terminal.line(`To undo: ${commandFor(invocation, report, "restore", "--from", backup, "--apply")}`);
  }
  printWriterNews(terminal, report);
}
