// The findings as the page's script reads them. It imports nothing, because the script shares it.

/** Each text once, so that 100,000 findings that differ little stay small. */
export interface FindingTable {
  texts: string[];
  rows: FindingRow[];
  /** By store, then code. */
  defects: Record<
    string,
    Record<string, { severity: string; cost?: string; meaning: string; remedy: string; otherwise?: string }>
  >;
  /** By store. */
  safety: Record<string, string | undefined>;
  /** By a checkpoint's id, its commits as hash and subject. */
  commits: Record<string, string[]>;
}

/** A search looks at those before `fix`. `checkpoints` holds ids, with spaces between. */
export const TEXT_COLUMNS = [
  "severity",
  "project",
  "store",
  "code",
  "path",
  "subject",
  "message",
  "checkpoints",
  "fix",
  "command",
] as const;
export type TextColumn = (typeof TEXT_COLUMNS)[number];

/** An index into `texts` for each of `TEXT_COLUMNS`, and then the line, or 0. */
export type FindingRow = number[];
