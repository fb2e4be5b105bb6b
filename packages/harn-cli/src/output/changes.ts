import { excerpt, formatPath, plural } from "@ledger/findings";
import type { ChangeDetail, FieldChange } from "@ledger/repair-engine";
import type { Terminal } from "./terminal.js";

const VALUE_WIDTH = 160;

/** One line's change as before and after. */
export function printChange(terminal: Terminal, { line, subject, codes, fields, salvage }: ChangeDetail): void {
  const about = subject === undefined ? "" : `  ${excerpt(subject, 80)}`;
  terminal.line(["strong", `line ${line}${about}`], ["faint", `  ${codes.join(", ")}`]);
  for (const field of fields) printField(terminal, field);
  if (!salvage) return;
  terminal.line(["before", `  - ${salvage.message}`]);
  if (salvage.records > 0)
    terminal.line(["after", `  + ${plural(salvage.records, "record")}, each on a line of its own`]);
  if (salvage.rejectedBytes > 0) terminal.line(`  > ${plural(salvage.rejectedBytes, "byte")} to the rejected file`);
}

function printField(terminal: Terminal, { path, before, after }: FieldChange): void {
  const name = formatPath(path);
  const old = excerpt(before ?? "", VALUE_WIDTH);
  const now = excerpt(after ?? "", VALUE_WIDTH);
  // Bookkeeping is shown too, but fainter than the values that it is about.
  if (before === null) terminal.line([name.startsWith("_") ? "faint" : "after", `  + ${name}: ${now}`]);
  else if (after === null) terminal.line(["before", `  - ${name}: ${old}`]);
  else terminal.line(`  ~ ${name}: `, ["before", old], " → ", ["after", now]);
}
