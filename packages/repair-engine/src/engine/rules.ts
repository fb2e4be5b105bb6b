import type { DefectTable, JsonObject } from "@ledger/findings";
import type { FieldEdit, LiveWriterPolicy, RecordTest, Row } from "@ledger/jsonl";

/** One step of a repair to a row. */
export type Fix =
  | FieldEdit
  /** Replaces a stretch of the row's own text. It is made before the edits of fields. */
  | { op: "splice"; start: number; end: number; text: string }
  | { op: "removeLine" }
  | { op: "insertBefore"; value: JsonObject }
  | { op: "insertAfter"; value: JsonObject };

export interface Problem<Code extends string = string> {
  code: Code;
  /** By default, the defect's meaning. */
  message?: string;
  /** Absent when there is no repair. Empty when another problem's fix on the same row covers this one. */
  fix?: readonly Fix[];
}

/** Enough of a row to point at it later without keeping its content. */
export type RowRef = Pick<Row, "line" | "start">;

export interface FileProblem<Code extends string = string> extends Problem<Code> {
  /** Absent for a problem of the file as such, which cannot have a fix. */
  row?: RowRef;
}

/** Sees every row in order, then reports. It keeps only what it needs, so files may be larger than memory. */
export interface FileRule<Code extends string = string> {
  visit(row: Row): void;
  finish(): Iterable<FileProblem<Code>>;
}

/** What the engine needs to know about one JSON Lines format. Rules must not change the rows they are given. */
export interface RuleSet<Code extends string = string> {
  name: string;
  defects: DefectTable<Code>;
  /** What a repair does about another process appending: keep its rows, or stop. */
  liveWriter: LiveWriterPolicy;
  /** Lets salvage tell a record from an object nested in a fragment. Without it, salvage is more cautious. */
  isRecord?: RecordTest;
  /** Names a row in findings. */
  subjectOf?(value: JsonObject): string | undefined;
  checkRow?(row: Row): readonly Problem<NoInfer<Code>>[] | undefined;
  /** Called once for each pass over a file. In a plan, it sees rows with the fixes of `checkRow` made. */
  checkFile?(): FileRule<NoInfer<Code>>;
}

/** Returns `rules`, with its defect codes inferred from the table, so that a misspelt code does not compile. */
export function defineRules<Code extends string>(rules: RuleSet<Code>): RuleSet<Code> {
  return rules;
}
