import { bySeverity, plural, shellCommand } from "@ledger/findings";
import { checkTranscripts, type TranscriptOptions, type TranscriptReport } from "@ledger/transcripts";
import type { Command, Invocation } from "../command.js";
import { printByCode } from "../output/findings.js";
import type { Terminal } from "../output/terminal.js";
import { consequenceOf, nextAfter, releaseOf, summaryOf } from "../stores/transcripts.js";

export const TARGETS = "[path|session-id…]";
export const SELECTION_OPTIONS = {
  "--all": "every session of Claude Code and Codex on this machine",
  "--repo-root <path>": "the project whose sessions are meant (default: the one around the working directory)",
};

const EXPIRING_SHOWN = 10;

export function selectionOf({ host, flags, args, terminal }: Invocation): TranscriptOptions {
  const { all, repoRoot } = flags;
  host.tuneForSmallHeap();
  return {
    cwd: host.cwd,
    env: host.env,
    now: host.now(),
    targets: args,
    all,
    repoRoot,
    onProgress: terminal.showProgress,
  };
}

/** The words that select the same transcripts again. */
export function selectionWords({ flags, args }: Invocation): string[] {
  return [
    ...args,
    ...(flags.all ? ["--all"] : []),
    ...(flags.repoRoot === undefined ? [] : ["--repo-root", flags.repoRoot]),
  ];
}

export const transcriptsCheck: Command = {
  path: ["transcripts", "check"],
  argument: TARGETS,
  summary: "say what resuming a Claude Code or Codex session will forget",
  description:
    "Checks this project's Claude Code and Codex sessions, or the files, folders and session ids given. Says how much of each resume will see, which are stuck on an API error, and which are about to be deleted. Writes nothing.",
  options: SELECTION_OPTIONS,
  examples: ["harn transcripts check", "harn transcripts check --all --json"],
  exitCodes: {
    0: "nothing above a note",
    1: "findings",
    2: "no findings, but a file is unchecked; or it could not run",
  },
  failureKeys: () => ({ files: [] }),

  async run(invocation) {
    const { terminal, host } = invocation;
    host.tuneForTwoThreads();
    const check = await checkTranscripts(selectionOf(invocation));
    const { files, compressed_elsewhere: compressed } = check;
    const harm = ({ status, forgotten = 0 }: TranscriptReport) => (status === "ok" ? -1 : forgotten);
    const notable = files.filter(
      ({ status, stuck, findings }) => status !== "ok" || stuck || findings.some(({ fix }) => fix !== "none"),
    );
    for (const file of notable.sort((a, b) => harm(b) - harm(a))) printFile(terminal, file);
    printExpiring(terminal, files);
    terminal.line(["strong", summaryOf(check)]);
    if (compressed > 0)
      terminal.line([
        "faint",
        `${plural(compressed, "compressed rollout")} could not be matched to a project, and so went unchecked.`,
      ]);
    terminal.next(nextAfter(check, selectionWords(invocation)));
    const hasFindings = files.some(({ status }) => status === "warn" || status === "alert");
    return { exitCode: check.ok ? 0 : hasFindings ? 1 : 2, json: check };
  },
};

function printFile(terminal: Terminal, file: TranscriptReport): void {
  const { path, status, stuck, findings } = file;
  terminal.line([status, consequenceOf(file)]);
  terminal.line(["faint", `  ${path}`]);
  if (file.judged_for) terminal.line(["faint", `  judged for ${releaseOf(file)}`]);
  if (stuck) terminal.line(`  stuck since line ${stuck.line} on: ${stuck.message}`);
  const shown = findings.filter(({ code }) => !/^(expires_soon|stuck_on_error|no_final_newline)$/.test(code));
  if (status !== "unchecked") printByCode(terminal, shown.toSorted(bySeverity));
  // A rewind is only a note, so the next steps do not name it.
  if (findings.some(({ code, severity, fix }) => code === "stale_branch" && severity === "note" && fix !== "none"))
    terminal.line(
      `  To resume that branch: ${shellCommand("harn", "transcripts", "repair", path, "--opt-in", "stale_branch")}`,
    );
  terminal.line();
}

function printExpiring(terminal: Terminal, files: TranscriptReport[]): void {
  const expiring = files.filter(({ findings }) => findings.some(({ code }) => code === "expires_soon"));
  if (expiring.length === 0) return;
  expiring.sort((a, b) => String(a.expires_at).localeCompare(String(b.expires_at)));
  terminal.line(
    ["warn", `Claude Code will delete ${plural(expiring.length, "transcript")} within a week.`],
    " Raise cleanupPeriodDays in its settings to keep them.",
  );
  terminal.table(
    expiring.slice(0, EXPIRING_SHOWN).map(({ expires_at, path }) => [expires_at?.slice(0, 10) ?? "", path]),
  );
  if (expiring.length > EXPIRING_SHOWN)
    terminal.line(["faint", `  and ${expiring.length - EXPIRING_SHOWN} more; --json lists them all`]);
  terminal.line();
}
