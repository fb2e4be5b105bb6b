import { type Census, takeCensus } from "@ledger/census";
import { plural, shellCommand } from "@ledger/findings";
import { sessionLedgerPath } from "@ledger/project";
import {
  checkSessionLedger,
  FRAMING_DEFECTS,
  REWRITE_DEFECTS,
  type SessionCheck,
  sessionRules,
  whyNotWritable,
} from "@ledger/repair-engine";
import { writeDemoLedger } from "../demo/sessions.js";
import type { ExamineOptions, Store } from "./store.js";

export const sessionsStore: Store = {
  kind: "sessions",
  defects: {
    "Session records": sessionRules.defects,
    "Unreadable lines": FRAMING_DEFECTS,
    "After a repair": REWRITE_DEFECTS,
  },
  pathIn: sessionLedgerPath,
  previewOf: ({ fix }) => `harn sessions repair${fix === "opt-in" ? " --salvage" : ""}`,
  async examine(repoRoot, options) {
    const check = await checkSessionLedger({ repoRoot, ...options });
    const { path, findings, ledgerRoot } = check;
    const refusal = findings.length > 0 ? await whyNotWritable({ ...options, repoRoot: ledgerRoot }) : null;
    const isAbsent = check.total === null;
    const census = options.forPage && !isAbsent ? await censusOf(repoRoot, options) : undefined;
    const shared = ledgerRoot === repoRoot || isAbsent ? "" : `, in the main checkout, ${ledgerRoot}`;
    const summary = summaryOf(check) + shared + (refusal ? `; it cannot be repaired here: ${refusal}` : "");
    return { path, findings, summary, next: refusal ? [] : nextCommands(check), isAbsent, census };
  },
  async buildDemo(root) {
    writeDemoLedger(sessionLedgerPath(root));
    return [
      ["sessions", "repair", "--salvage"],
      ["sessions", "repair", "--salvage", "--apply"],
      ["sessions", "census"],
    ];
  },
};

/** A census that cannot be taken costs the page its charts, and not the check its findings. */
function censusOf(repoRoot: string, { onProgress }: ExamineOptions): Promise<Census | string> {
  return takeCensus({ repoRoot, onProgress }).catch((error: Error) => error.message);
}

export function summaryOf({ total, findings }: SessionCheck): string {
  if (total === null) return "no ledger";
  const count = (wanted: (code: string) => boolean) => findings.filter(({ code }) => wanted(code)).length;
  const invalid = count((code) => code === "schema_invalid");
  const skipped = count((code) => code === "mirror_skipped");
  const unreadable = count((code) => code in FRAMING_DEFECTS);
  const parts = [
    invalid > 0 && `${invalid} invalid`,
    skipped > 0 && `${skipped} unrenderable`,
    unreadable > 0 && plural(unreadable, "unreadable line"),
    count((code) => code === "stranded_rows") > 0 && "more stranded in a backup",
  ].filter(Boolean);
  return [plural(total, "record"), ...(parts.length > 0 || total === 0 ? parts : ["all sound"])].join(", ");
}

/** The repair preview that fits the findings, if any has a repair. */
export function previewCommands({ findings, ledgerRoot }: SessionCheck): string[] {
  if (findings.every(({ fix }) => fix === "none")) return [];
  const salvage = findings.some(({ fix }) => fix === "opt-in") ? ["--salvage"] : [];
  return [shellCommand("harn", "sessions", "repair", "--repo-root", ledgerRoot, ...salvage)];
}

/** For what needs a person. These come first, because salvage sets aside what could still be corrected by hand. */
export function explainCommands({ findings }: SessionCheck): string[] {
  const manual = new Set(findings.filter(({ fix }) => fix === "none").map(({ code }) => code));
  // It goes when the schema fault behind it does.
  manual.delete("mirror_skipped");
  return [...manual].map((code) => `harn explain ${code}`);
}

function nextCommands(check: SessionCheck): string[] {
  return [...explainCommands(check), ...previewCommands(check).flatMap((preview) => [preview, `${preview} --apply`])];
}
