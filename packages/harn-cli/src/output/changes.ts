import { excerpt, formatPath, plural } from "@ledger/findings";
import type { ChangeDetail, FieldChange } from "@ledger/repair-engine";
import type { Terminal } from "./terminal.js";

const VALUE_WIDTH = 160;

/** One line's change as before and after. */
export function printChange(
  terminal: Terminal,
  { line, subject, codes, fields, salvage }: Omit<ChangeDetail, "added" | "removed">,
): void {
  const about = subject === undefined ? "" : `  ${excerpt(subject, 80)}`;
  terminal.line(["strong", `line ${line}${about}`], ["faint", `  ${codes.join(", ")}`]);
  const bookkeeping: string[] = [];
  for (const field of fields) {
    if (isBookkeeping(field)) bookkeeping.push(field.path[0] as string);
    else printField(terminal, field);
  }
  if (bookkeeping.length > 0) terminal.line(["faint", `  + ${bookkeeping.join(", ")}`]);
  if (!salvage) return;
  terminal.line(["before", `  - ${salvage.message}`]);
  if (salvage.records > 0) terminal.line(["after", `  + ${plural(salvage.records, "record")} kept, one to a line`]);
  if (salvage.records === 0 && salvage.excerpt) terminal.line(["before", `  - ${salvage.excerpt}`]);
  if (salvage.rejectedBytes > 0) terminal.line(`  > ${plural(salvage.rejectedBytes, "byte")} to the rejected file`);
}

// Provenance, and copies of values shown above, are the same on every line: their names are enough.
function isBookkeeping({ path, before, after }: FieldChange): boolean {
  const name = String(path[0]);
  return (
    before === null && name.startsWith("_") && (name.endsWith("_raw") || name.endsWith("_source") || after === "[]")
  );
}

function printField(terminal: Terminal, { path, before, after }: FieldChange): void {
  const name = formatPath(path) || "line";
  const old = excerpt(before ?? "", VALUE_WIDTH);
  const now = excerpt(after ?? "", VALUE_WIDTH);
  if (before === null) terminal.line(["after", `  + ${name}: ${now}`]);
  else if (after === null) terminal.line(["before", `  - ${name}: ${old}`]);
  else terminal.line(`  ~ ${name}: `, ["before", old], " → ", ["after", now]);
}
