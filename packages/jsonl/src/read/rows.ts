import { isJsonObject, type JsonObject } from "@ledger/findings";
import { type Damage, diagnose } from "./damage.js";
import { type OpenFile, type Span, settledSize } from "./file.js";
import { forEachLine, type LineOptions } from "./lines.js";
import { parseJson } from "./parse.js";
import type { RecordTest } from "./recover.js";

/** A line that holds a JSON object. The span is in bytes, and covers `text`: a CR but not the LF. */
export interface Row extends Span {
  /** Physical, 1-based. */
  line: number;
  text: string;
  value: JsonObject;
}

export interface RowVisitor {
  row(row: Row): void;
  damage(damage: Damage): void;
}

export interface ScanOptions extends LineOptions {
  /** Read only this many bytes. By default, what the file holds when the scan starts. */
  size?: number;
  isRecord?: RecordTest;
}

export interface ScanTotals {
  size: number;
  rows: number;
  /** Lines that are neither rows nor blank. */
  unreadableLines: number;
}

/** Streams a JSON Lines file. Every line is a row, blank, or part of a damage: none is skipped in silence. */
export async function scanRows(file: OpenFile, visitor: RowVisitor, options: ScanOptions = {}): Promise<ScanTotals> {
  const size = options.size ?? (await settledSize(file));
  const context = { file, size, isRecord: options.isRecord };
  let rows = 0;
  let unreadableLines = 0;
  let damagedThrough = 0;

  const visitLine = (text: string | null, line: number, start: number, end: number) => {
    // Only a line that ends in a brace is worth the cost of a parse error.
    const trimmed = text?.trimEnd();
    if (trimmed === "") return;
    const value = line > damagedThrough && trimmed?.endsWith("}") ? parseJson(text as string) : undefined;
    if (isJsonObject(value)) {
      rows++;
      visitor.row({ line, start, end, text: text as string, value });
      return;
    }
    unreadableLines++;
    if (line <= damagedThrough) return;
    const damage = diagnose(context, line, { start, end });
    damagedThrough = damage.lastLine;
    visitor.damage(damage);
  };

  await forEachLine(file, size, visitLine, options);
  return { size, rows, unreadableLines };
}
