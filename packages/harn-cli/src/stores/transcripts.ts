import { dirname } from "node:path";
import { plural, shellCommand } from "@ledger/findings";
import { checkTranscripts, TRANSCRIPT_DEFECTS, type TranscriptCheck, type TranscriptReport } from "@ledger/transcripts";
import { writeDemoTranscript } from "../demo/transcripts.js";
import type { Store } from "./store.js";

export const transcriptsStore: Store = {
  kind: "transcripts",
  defects: { Transcripts: TRANSCRIPT_DEFECTS },
  pathIn: (root) => root,
  previewOf: ({ code, fix, path }) =>
    shellCommand(
      "harn",
      "transcripts",
      "repair",
      ...(path ? [path] : []),
      ...(fix === "opt-in" ? ["--opt-in", code] : []),
    ),
  async examine(repoRoot, options) {
    const check = await checkTranscripts({ ...options, repoRoot, except: options.nested });
    const [first] = check.files;
    if (!first) return undefined;
    const findings = check.files.flatMap((file) => {
      const consequence = forgets(file) ? `${consequenceOf(file)}: ` : "";
      return file.findings.map((finding) => {
        const isCause = /^(chain_break|cycle|duplicate_uuid|glued|nul)$/.test(finding.code);
        return {
          ...finding,
          subject: file.session_id ?? undefined,
          message: (isCause ? consequence : "") + finding.message,
        };
      });
    });
    const isUnchecked = check.files.some(({ status }) => status === "unchecked");
    return {
      path: dirname(first.path),
      findings,
      summary: summaryOf(check),
      next: nextAfter(check, ["--repo-root", repoRoot]),
      isUnchecked,
    };
  },
  async buildDemo(root) {
    writeDemoTranscript(root);
    return [["transcripts", "repair", "--apply"]];
  },
};

function forgets({ reachable }: TranscriptReport): boolean {
  return reachable !== undefined && reachable.after_repair > reachable.now;
}

function isCopedWith({ status, findings }: TranscriptReport): boolean {
  return status === "ok" && findings.some(({ fix }) => fix !== "none");
}

export function consequenceOf(file: TranscriptReport): string {
  const { reachable, stuck, status, findings } = file;
  if (forgets(file)) return `resume will see ${reachable?.now} of ${plural(reachable?.after_repair ?? 0, "message")}`;
  if (stuck) return "the session is stuck on an API error";
  if (status === "unchecked")
    return `unchecked: ${findings.find(({ code }) => code === "transcript_unchecked")?.message}`;
  if (status === "ok") return "the client that wrote it copes with its defects";
  const isFraming = findings.every(
    ({ code, severity }) => severity === "note" || /^(torn_tail|bad_line|glued|nul)$/.test(code),
  );
  return isFraming
    ? "resume will skip what it cannot read"
    : status === "alert"
      ? "resume is likely to fail"
      : "resume may go wrong";
}

export function summaryOf({ files }: TranscriptCheck): string {
  const count = (wanted: (file: TranscriptReport) => unknown, label: string) => {
    const { length } = files.filter(wanted);
    return length > 0 ? `${length} ${label}` : [];
  };
  const trouble = [
    count(({ status }) => status === "warn" || status === "alert", "damaged"),
    count(forgets, "that resume will partly forget"),
    count(({ stuck }) => stuck, "stuck"),
    count(isCopedWith, "with a defect that its client copes with"),
    count(({ status }) => status === "unchecked", "unchecked"),
    count(({ findings }) => findings.some(({ code }) => code === "expires_soon"), "about to be deleted"),
  ].flat();
  return files.length === 0
    ? "no transcripts found"
    : [plural(files.length, "transcript"), ...(trouble.length > 0 ? trouble : ["all sound"])].join(", ");
}

export function nextAfter({ files }: TranscriptCheck, selection: string[]): string[] {
  const findings = files
    .flatMap((file) => file.findings)
    .filter(({ severity, code }) => severity !== "note" || code === "stuck_on_error");
  const preview = shellCommand("harn", "transcripts", "repair", ...selection);
  const manual = new Set(findings.flatMap(({ code, fix }) => (fix === "safe" ? [] : `harn explain ${code}`)));
  return [
    ...(findings.some(({ fix }) => fix === "safe") ? [preview, `${preview} --apply`] : []),
    ...[...manual].slice(0, 2),
  ];
}
