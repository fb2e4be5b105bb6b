import type { JsonObject } from "@ledger/findings";
import { type RowVisitor, type ScanOptions, scanRows, withFile } from "@ledger/jsonl";

export interface LogFile {
  malformedLines: number;
  firstMalformedLine: number;
  /** Compressed or in another encoding: not a few bad lines, but a file that was not read. */
  isUnread: boolean;
}

/** Visits the rows of a log. One that was glued onto a torn row is visited too, since it still happened. */
export async function readLog(path: string, visit: (row: JsonObject) => void, options: ScanOptions): Promise<LogFile> {
  let firstMalformedLine = 0;
  let isUtf16 = false;
  let isBinary = false;
  const visitor: RowVisitor = {
    row: ({ value }) => visit(value),
    damage({ line, records, cause, advice }) {
      firstMalformedLine ||= line;
      isUtf16 ||= advice === "convert";
      isBinary ||= records.length === 0 && (cause === "nul" || cause === "not_utf8" || cause === "line_too_long");
      for (const { value } of records) visit(value);
    },
  };
  const { rows, unreadableLines } = await withFile(path, (file) => scanRows(file, visitor, options));
  return { malformedLines: unreadableLines, firstMalformedLine, isUnread: isUtf16 || (isBinary && rows === 0) };
}
