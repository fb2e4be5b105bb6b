import { excerpt, plural } from "@ledger/findings";
import {
  type ChangeDetail,
  repairSessionLedger,
  type SessionRepairReport,
  whyNotWritable,
} from "@ledger/repair-engine";
import type { Command, Invocation } from "../command.js";
import { printChange } from "../output/changes.js";
import type { Terminal } from "../output/terminal.js";
import {
  CALLER_ERRORS,
  commandFor,
  printWriterNews,
  WRITE_EXIT_CODES,
  WRITE_OPTIONS,
  writeOptions,
} from "./sessions-write.js";

/** Verdicts, which every repaired record shares. Its line names the defects behind them instead. */
const VERDICTS = ["schema_invalid", "mirror_skipped"];

export const sessionsRepair: Command = {
  path: ["sessions", "repair"],
  summary: "preview a repair, or make it with --apply",
  description:
    "Shows how each invalid record would be repaired. With --apply, backs the ledger up, swaps the repaired one in and verifies it. Valid and unrepairable lines keep their bytes, a replaced value stays in its record, and rows appended meanwhile are kept.",
  options: {
    ...WRITE_OPTIONS,
    "--salvage": "also recover whole records from unreadable lines, and move the rest to <file>.rejected-<stamp>",
  },
  examples: ["harn sessions repair", "harn sessions repair --apply", "harn sessions repair --salvage --apply"],
  exitCodes: {
    0: "done, or previewed, and nothing would remain",
    ...WRITE_EXIT_CODES,
    4: "unrepairable records or unreadable lines remain, unchanged",
  },
  callerErrors: CALLER_ERRORS,

  async run(invocation) {
    const { flags, terminal } = invocation;
    const onChange = (change: ChangeDetail) =>
      printChange(terminal, { ...change, codes: change.codes.filter((code) => !VERDICTS.includes(code)) });
    invocation.host.tuneForTwoThreads();
    const options = writeOptions(invocation);
    const report = await repairSessionLedger({
      ...options,
      salvage: flags.salvage,
      onChange: flags.json ? undefined : onChange,
    });
    if (!flags.json) print(invocation, report, await whyNotWritable(options));
    const exitCode = report.restored ? 3 : report.errors.length + report.unparseable_lines.length > 0 ? 4 : 0;
    return { exitCode, json: { ...report, exitCode } };
  },
};

function print(invocation: Invocation, report: SessionRepairReport, refusal: string | null): void {
  const { terminal } = invocation;
  printRemainder(terminal, report);
  if (report.changes.length + report.errors.length + report.unparseable_lines.length > 0) terminal.line();
  if (report.restored) {
    printRollback(terminal, report);
    return;
  }
  terminal.line(`${report.file}: `, ["strong", summaryOf(report)]);
  printDuplicates(terminal, report);
  printWriterNews(terminal, report);

  const salvage = report.salvage ? ["--salvage"] : [];
  const next = [
    ...(report.unparseable_lines.some((line) => line.fix === "opt-in")
      ? [commandFor(invocation, report, "repair", "--salvage")]
      : []),
    ...(report.errors.length > 0 ? ["harn explain schema_invalid"] : []),
    ...new Set(report.unparseable_lines.filter(({ fix }) => fix === "none").map(({ code }) => `harn explain ${code}`)),
  ];
  if (report.mode === "dry-run") {
    terminal.line("This was a preview. Nothing was written.");
    if (refusal) terminal.line(["warn", `It cannot be applied: ${refusal}`]);
    else if (report.changes.length + report.stranded.length > 0) {
      next.unshift(commandFor(invocation, report, "repair", ...salvage, "--apply"));
    }
  } else {
    terminal.line(["ok", "Verified."], ` Backup: ${report.backup_path}`);
    if (report.salvage?.rejected_path) terminal.line(`Set aside: ${report.salvage.rejected_path}`);
    if (report.changes.length > 0) terminal.line(`To undo: ${commandFor(invocation, report, "restore", "--apply")}`);
  }
  terminal.next(next);
}

function summaryOf(report: SessionRepairReport): string {
  const done = report.mode === "apply";
  const { repaired, unrepairable, salvage } = report;
  const parts = [
    repaired > 0 && `${plural(repaired, "record")} ${done ? "repaired" : "to repair"}`,
    salvage &&
      report.unparseable > 0 &&
      `${plural(salvage.recovered, "record")} ${done ? "recovered" : "to recover"} from ${plural(report.unparseable, "unreadable line")}`,
    unrepairable > 0 && `${unrepairable} unrepairable`,
    !salvage && report.unparseable > 0 && `${report.unparseable} unreadable`,
  ].filter(Boolean);
  return `${plural(report.total, "line")}, ${parts.join(", ") || "nothing to repair"}`;
}

function printRemainder(terminal: Terminal, { errors, unparseable_lines: unreadable }: SessionRepairReport): void {
  const remainder = [...errors.map((error) => ({ ...error, code: "unrepairable" })), ...unreadable];
  for (const { line, session_id: id, code, error } of remainder.sort((a, b) => a.line - b.line)) {
    terminal.line(
      ["strong", `line ${line}${id === null ? "" : `  ${excerpt(id, 80)}`}`],
      ["alert", `  ${code}`],
      ", left as it is",
    );
    terminal.line(`  ! ${error}`);
  }
}

function printDuplicates(terminal: Terminal, { duplicate_ids_observed: duplicates }: SessionRepairReport): void {
  if (duplicates.length === 0) return;
  const shown = duplicates.slice(0, 3).map(({ session_id: id, count }) => `${excerpt(id, 80)} ×${count}`);
  const more = duplicates.length > shown.length ? ` and ${duplicates.length - shown.length} more` : "";
  terminal.line(`Repeated ids, which are never merged: ${shown.join(", ")}${more}`);
}

function printRollback(
  terminal: Terminal,
  { file, backup_path: backup, post_verify: verify }: SessionRepairReport,
): void {
  terminal.line(["alert", `The result failed verification, so no repair was kept: ${file} is as it was.`]);
  if (verify?.error) terminal.line(`  ${verify.error}`);
  for (const { line, error } of verify?.unexpected_invalid.slice(0, 5) ?? []) terminal.line(`  line ${line}: ${error}`);
  terminal.line(`Backup: ${backup}`);
}
