// Edits for a file into which others hold byte offsets.
import { HarnError } from "@ledger/findings";
import type { ByteEdit, Row, Span } from "@ledger/jsonl";
import type { RowRepair } from "./row-repair.js";

export interface InPlace {
  /** The record in at most so many bytes, if it can do without something. */
  shorten(text: string, bytes: number): string | undefined;
}

/** Fills the span with its records, each at its old start and on a line of its own, and the rest with spaces. */
export function editInPlace(
  { start, end }: Span,
  records: { row: Row; repair: RowRepair }[],
  { shorten }: InPlace,
  needsBreak: boolean,
): ByteEdit {
  const limit = needsBreak ? end - 1 : end;
  const lines = records.map(({ row, repair }, at) => {
    const room = (records[at + 1]?.row.start ?? limit + 1) - 1 - row.start;
    const wanted = repair.row?.text.trimEnd() ?? "";
    const text = Buffer.byteLength(wanted) > room ? shorten(wanted, room) : wanted;
    const spare = text === undefined ? -1 : room - Buffer.byteLength(text);
    if (spare < 0 || repair.linesBefore.length + repair.linesAfter.length > 0)
      throw new HarnError("bad_target", `line ${row.line} has no room for its repair, and must keep its length`);
    return text + " ".repeat(spare);
  });
  const lead = " ".repeat((records[0]?.row.start ?? limit) - start);
  return { start, end, text: lead + lines.join("\n") + (needsBreak ? "\n" : "") };
}
