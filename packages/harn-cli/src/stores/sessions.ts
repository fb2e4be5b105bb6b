import { plural, shellCommand } from "@ledger/findings";
import { sessionLedgerPath } from "@ledger/project";
import {
  checkSessionLedger,
  FRAMING_DEFECTS,
  REWRITE_DEFECTS,
  type SessionCheck,
  sessionRules,
} from "@ledger/repair-engine";
import { writeDemoLedger } from "../demo/sessions.js";
import type { Store } from "./store.js";

export const sessionsStore: Store = {
  kind: "sessions",
  defects: {
    "Session records": sessionRules.defects,
    "Unreadable lines": FRAMING_DEFECTS,
    "After a repair": REWRITE_DEFECTS,
  },
  pathIn: sessionLedgerPath,
  async examine(repoRoot, options) {
    const check = await checkSessionLedger({ repoRoot, ...options });
    return { path: check.path, summary: summaryOf(check), findings: check.findings, next: nextCommands(check) };
  },
  buildDemo(root) {
    writeDemoLedger(sessionLedgerPath(root));
    return [
      ["sessions", "repair", "--salvage"],
      ["sessions", "repair", "--salvage", "--apply"],
    ];
  },
};

export function summaryOf({ total, findings }: SessionCheck): string {
  if (total === null) return "no ledger";
  const count = (wanted: (code: string) => boolean) => findings.filter(({ code }) => wanted(code)).length;
  const invalid = count((code) => code === "schema_invalid");
  const skipped = count((code) => code === "mirror_skipped");
  const unreadable = count((code) => code in FRAMING_DEFECTS);
  const parts = [
    invalid > 0 && `${invalid} invalid`,
    skipped > 0 && `${skipped} that cannot be rendered`,
    unreadable > 0 && `${plural(unreadable, "unreadable line")} besides`,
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

function nextCommands(check: SessionCheck): string[] {
  const manual = new Set(check.findings.filter(({ fix }) => fix === "none").map(({ code }) => code));
  // It goes when the schema fault behind it does.
  manual.delete("mirror_skipped");
  return [
    ...previewCommands(check).flatMap((preview) => [preview, `${preview} --apply`]),
    ...[...manual].map((code) => `harn explain ${code}`),
  ];
}
