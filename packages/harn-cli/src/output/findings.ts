import { excerpt, type Finding } from "@ledger/findings";
import type { Terminal } from "./terminal.js";

export function printFinding(terminal: Terminal, { line, severity, code, subject, message, fix }: Finding): void {
  const place = line === undefined ? "" : `line ${line}  `;
  const about = subject === undefined ? "" : `  ${excerpt(subject, 80)}`;
  const caveat = fix === "none" ? "  (no automatic repair)" : "";
  terminal.line(`  ${place}`, [severity, `${severity} ${code}`], about, ["faint", caveat]);
  terminal.line(`      ${message}`);
}
