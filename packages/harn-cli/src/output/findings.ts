import { bySeverity, excerpt, type Finding } from "@ledger/findings";
import type { Terminal } from "./terminal.js";

export function printFinding(terminal: Terminal, { line, severity, code, subject, message, fix }: Finding): void {
  const details = [line !== undefined && `line ${line}`, subject && excerpt(subject, 80), code].filter(Boolean);
  terminal.line("  ", [severity, severity.padEnd(5)], ` ${message}`);
  terminal.line(["faint", `        ${details.join("  ")}${fix === "none" ? "  (no automatic repair)" : ""}`]);
}

const SHOWN_PER_CODE = 5;

/** The worst first, and only a few of each kind. */
export function printByCode(terminal: Terminal, findings: readonly Finding[]): void {
  for (const code of new Set(findings.toSorted(bySeverity).map((finding) => finding.code))) {
    const alike = findings.filter((finding) => finding.code === code);
    for (const finding of alike.slice(0, SHOWN_PER_CODE)) printFinding(terminal, finding);
    if (alike.length > SHOWN_PER_CODE)
      terminal.line(["faint", `  and ${alike.length - SHOWN_PER_CODE} more with ${code}; --json lists them all`]);
  }
}
