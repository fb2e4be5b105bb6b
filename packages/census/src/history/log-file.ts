import type { JsonObject } from "@ledger/findings";
import { type Damage, type OpenFile, readSpan, type ScanOptions, scanRows, withFile } from "@ledger/jsonl";

export interface LogFile {
  malformedLines: number;
  firstMalformedLine: number;
  /** The sessions that are named in what could not be read. */
  idsInDamage: Set<string>;
  /** Compressed or in another encoding: not a few bad lines, but a file that was not read. */
  isUnread: boolean;
}

const SEARCHED_BYTES = 1024 * 1024;

/** Visits the rows of a log. One that was glued onto a torn row is visited too, since it still happened. */
export async function readLog(path: string, visit: (row: JsonObject) => void, options: ScanOptions): Promise<LogFile> {
  const idsInDamage = new Set<string>();
  let firstMalformedLine = 0;
  let isUtf16 = false;
  let isBinary = false;
  const onDamage = (file: OpenFile, { line, records, fragments, cause, advice }: Damage) => {
    firstMalformedLine ||= line;
    isUtf16 ||= advice === "convert";
    isBinary ||= records.length === 0 && (cause === "nul" || cause === "not_utf8" || cause === "line_too_long");
    for (const { value } of records) visit(value);
    for (const { start, end } of fragments) {
      const text = readSpan(file, { start, end: Math.min(end, start + SEARCHED_BYTES) }).toString();
      for (const [, id] of text.matchAll(/session_id":\s*"([^"]+)"/g)) idsInDamage.add(id as string);
    }
  };
  const { rows, unreadableLines } = await withFile(path, (file) =>
    scanRows(file, { row: ({ value }) => visit(value), damage: (damage) => onDamage(file, damage) }, options),
  );
  const isUnread = isUtf16 || (isBinary && rows === 0);
  return { malformedLines: unreadableLines, firstMalformedLine, idsInDamage, isUnread };
}
