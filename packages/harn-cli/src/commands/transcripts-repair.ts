import { excerpt, formatPath, plural, shellCommand } from "@ledger/findings";
import { type FileRepair, repairTranscripts, restoreTranscripts } from "@ledger/transcripts";
import type { Command, Invocation } from "../command.js";
import { printByCode } from "../output/findings.js";
import type { Terminal } from "../output/terminal.js";
import { releaseOf } from "../stores/transcripts.js";
import { WRITE_OPTIONS } from "./sessions-write.js";
import { SELECTION_OPTIONS, selectionOf, selectionWords, TARGETS } from "./transcripts-check.js";

const OPTIONS = { "--apply": WRITE_OPTIONS["--apply"], "--dry-run": WRITE_OPTIONS["--dry-run"], ...SELECTION_OPTIONS };
const EXIT_CODES = {
  0: "done, or previewed",
  1: "a bad flag, or no such transcript",
  2: "a file could not be read, or was refused because a writer may be live",
  3: "a result failed verification, and the backup was put back",
};

function writeOptions(invocation: Invocation) {
  const { flags, host } = invocation;
  const apply = flags.apply === true && !flags.dryRun;
  return { ...selectionOf(invocation), apply, signal: apply ? host.catchInterrupts() : undefined };
}

function exitCodeOf(files: { action: string }[]): number {
  const has = (...actions: string[]) => files.some(({ action }) => actions.includes(action));
  return has("rolled-back") ? 3 : has("refused", "unchecked") ? 2 : 0;
}

export const transcriptsRepair: Command = {
  path: ["transcripts", "repair"],
  argument: TARGETS,
  summary: "preview the repair of damaged transcripts, or make it with --apply",
  description:
    "Makes the smallest byte edits that give resume its history back, after a backup, and verifies that resume will send all that it sent before. Close the session first: a transcript that may still be written to is refused. A paginated Codex rollout is never changed.",
  options: {
    ...OPTIONS,
    "--opt-in <codes>":
      "also repair stale_branch, uncertain_link, thinking_rejected or server_pair_split (with commas between)",
  },
  examples: [
    "harn transcripts repair",
    "harn transcripts repair de300000 --apply",
    "harn transcripts repair --opt-in stale_branch",
  ],
  exitCodes: { ...EXIT_CODES, 4: "findings remain that were not repaired" },
  callerErrors: ["bad_argument", "not_found"],

  async run(invocation) {
    const { flags, terminal } = invocation;
    const report = await repairTranscripts({
      ...writeOptions(invocation),
      optIn: flags.optIn?.split(",").map((code) => code.trim()),
    });
    const { files } = report;
    for (const file of files) if (file.action !== "unchanged" || file.remaining.length > 0) printRepair(terminal, file);
    const count = files.filter(({ action }) => action === "repaired" || action === "would-repair").length;
    const outcome = count === 0 ? "none repaired" : `${count} ${report.mode === "apply" ? "repaired" : "to repair"}`;
    terminal.line(["strong", `${plural(files.length, "transcript")}, ${outcome}`]);

    const again = (...words: string[]) =>
      shellCommand("harn", "transcripts", "repair", ...selectionWords(invocation), ...words);
    const onRequest = new Set(
      files.flatMap(({ remaining }) => remaining.flatMap(({ code, fix }) => (fix === "opt-in" ? code : []))),
    );
    const isPreview = report.mode === "dry-run" && count > 0;
    const isUncovered = files.some(
      ({ action, remaining }) => action === "repaired" && remaining.some(({ fix }) => fix === "safe"),
    );
    if (isPreview) terminal.line("This was a preview. Nothing was written.");
    terminal.next([
      ...(isPreview ? [again(...(flags.optIn ? ["--opt-in", flags.optIn] : []), "--apply")] : []),
      ...(isUncovered ? [again()] : []),
      ...(onRequest.size > 0 ? [again("--opt-in", [...onRequest].join(","))] : []),
    ]);
    const exitCode = exitCodeOf(files) || (files.some(({ remaining }) => remaining.length > 0) ? 4 : 0);
    return { exitCode, json: { ok: exitCode === 0, exitCode, ...report } };
  },
};

function printRepair(terminal: Terminal, file: FileRepair): void {
  const { path, action, reason, reachable, changes, remaining, gone, saved_branch: saved, backup_path: backup } = file;
  terminal.line(["strong", path]);
  for (const { line, codes, fields, salvage } of changes) {
    terminal.line(`  line ${line}  `, ["warn", codes.join(", ")]);
    if (salvage)
      terminal.line(
        `    ${plural(salvage.records, "record")} kept, ${plural(salvage.rejectedBytes, "byte")} set aside`,
      );
    for (const { path: field, before, after } of fields) {
      const [old, fresh] = [before, after].map((text) => text !== null && excerpt(text, field.length > 0 ? 60 : 120));
      terminal.line(
        `    ${old ? (fresh ? "~" : "-") : "+"} ${formatPath(field) || "line"}: `,
        ["before", old || ""],
        old && fresh ? " → " : "",
        ["after", fresh || ""],
        [
          "faint",
          before !== null && after === null
            ? ` (${plural(Buffer.byteLength(before), "byte")}, which only the backup keeps)`
            : "",
        ],
      );
    }
  }
  if (changes.length > 0 && reachable && reachable.after_repair !== reachable.now && action !== "rolled-back")
    terminal.line(`  Resume will see ${plural(reachable.after_repair, "message")} instead of ${reachable.now}.`, [
      "faint",
      file.judged_for ? ` Judged for ${releaseOf(file)}.` : "",
    ]);
  if (saved)
    terminal.line(
      `  ${saved.holds === "former" ? "The branch that resume loaded until now" : "The other branch"} ${action === "repaired" ? "is" : "will be"} a session of its own: claude --resume ${saved.session_id}`,
    );
  for (const loss of gone) terminal.line(`  Gone for good: ${loss}`);
  printByCode(terminal, remaining);
  if (reason)
    terminal.line(
      "  ",
      ["alert", action === "would-repair" ? "It cannot be applied yet" : action.replace("-", " ")],
      `: ${reason}`,
    );
  if (action === "repaired") {
    terminal.line("  ", ["ok", "Verified."], ` Backup: ${backup}`);
    terminal.line(`  To undo: ${shellCommand("harn", "transcripts", "restore", path, "--apply")}`);
  }
  terminal.line();
}

export const transcriptsRestore: Command = {
  path: ["transcripts", "restore"],
  argument: TARGETS,
  summary: "preview undoing a transcript repair, or undo it with --apply",
  description:
    "Undoes the latest repair of each transcript, and keeps what was appended since. It makes a backup of its own first.",
  options: { ...OPTIONS, "--from <backup>": "the backup to return to, for one transcript" },
  examples: ["harn transcripts restore", "harn transcripts restore de300000 --apply"],
  exitCodes: EXIT_CODES,
  callerErrors: ["bad_argument", "not_found"],

  async run(invocation) {
    const { flags, terminal } = invocation;
    const report = await restoreTranscripts({ ...writeOptions(invocation), from: flags.from });
    const touched = report.files.filter(({ action }) => action !== "unchanged");
    for (const { path, action, reason, from, kept_lines: kept } of touched) {
      const rest = reason ?? `from ${from}${kept > 0 ? `, keeping ${plural(kept, "line")} appended since` : ""}`;
      terminal.line(`${path}: `, [reason ? "alert" : "ok", action.replace("-", " ")], ` ${rest}`);
    }
    if (touched.length === 0) terminal.line(["strong", "Nothing left to undo."]);
    if (touched.some(({ action }) => action === "would-restore")) {
      terminal.line("This was a preview. Nothing was written.");
      terminal.next([
        shellCommand(
          "harn",
          "transcripts",
          "restore",
          ...selectionWords(invocation),
          ...(flags.from ? ["--from", flags.from] : []),
          "--apply",
        ),
      ]);
    }
    const exitCode = exitCodeOf(report.files);
    return { exitCode, json: { ok: exitCode === 0, exitCode, ...report } };
  },
};
