import { isJsonObject } from "@ledger/findings";
import {
  applySplices,
  changedFields,
  type FieldChange,
  type FieldEdit,
  parseJson,
  patchJson,
  type Row,
  type Splice,
} from "@ledger/jsonl";
import { defectOf } from "./findings.js";
import type { Problem, RuleSet } from "./rules.js";

/** What the rules make of one row. */
export interface RowRepair {
  /** The row as it will be; null once removed. */
  row: Row | null;
  /** From the original text to the new one. */
  splices: Splice[];
  fields: FieldChange[];
  linesBefore: string[];
  linesAfter: string[];
  fixed: Problem[];
  remaining: readonly Problem[];
}

export interface Policy {
  rules: RuleSet;
  optIn: readonly string[];
  /**
   * `edits` patches each row and checks the result. A preview of rules that have checked their own fixes
   * needs less: the `fields` that would change, or just the `verdicts`.
   */
  detail: "edits" | "fields" | "verdicts";
}

export function untouched(row: Row, remaining: readonly Problem[] = []): RowRepair {
  return { row, splices: [], fields: [], linesBefore: [], linesAfter: [], fixed: [], remaining };
}

/** Makes the fixes of `checkRow`, all or none: they stand only if the patched text then checks as promised. */
export function repairRow(row: Row, policy: Policy): RowRepair | undefined {
  const problems = policy.rules.checkRow?.(row);
  if (!problems?.length) return undefined;
  const repair = withFixes(untouched(row), problems, policy);
  if (policy.detail !== "edits" || repair.fixed.length === 0 || repair.row === null) return repair;

  const afterwards = policy.rules.checkRow?.(repair.row) ?? [];
  const wasLeft = ({ code }: Problem) => repair.remaining.some((left) => left.code === code);
  if (isJsonObject(repair.row.value) && afterwards.every(wasLeft)) return { ...repair, remaining: afterwards };
  return untouched(
    row,
    problems.map(({ code, message }) => ({ code, message })),
  );
}

/** Adds the permitted fixes of `problems` to a repair. */
export function withFixes(
  repair: RowRepair,
  problems: readonly Problem[],
  { rules, optIn, detail }: Policy,
): RowRepair {
  const { row } = repair;
  if (row === null) return repair;
  const fixed = [...repair.fixed];
  const remaining = [...repair.remaining];
  const linesBefore = [...repair.linesBefore];
  const linesAfter = [...repair.linesAfter];
  const edits: FieldEdit[] = [];
  let removed = false;
  for (const problem of problems) {
    const kind = defectOf(rules, problem.code).fix;
    if (!problem.fix || !(kind === "safe" || (kind === "opt-in" && optIn.includes(problem.code)))) {
      remaining.push(problem);
      continue;
    }
    fixed.push(problem);
    if (detail === "verdicts") continue;
    for (const fix of problem.fix) {
      if (fix.op === "removeLine") removed = true;
      else if (fix.op === "insertBefore") linesBefore.push(JSON.stringify(fix.value));
      else if (fix.op === "insertAfter") linesAfter.push(JSON.stringify(fix.value));
      else edits.push(fix);
    }
  }
  if (removed) return { row: null, splices: [], fields: [], linesBefore, linesAfter, fixed, remaining: [] };
  if (edits.length === 0 || detail !== "edits") {
    const fields = edits.length === 0 ? repair.fields : changedFields(row.text, edits);
    return { row, splices: repair.splices, fields, linesBefore, linesAfter, fixed, remaining };
  }

  const patch = patchJson(row.text, edits);
  const text = applySplices(row.text, patch.splices);
  return {
    row: { line: row.line, start: row.start, end: row.end, text, value: parseJson(text) as Row["value"] },
    // Two patches are positions in two different texts. Together they replace the row, which gives the same bytes.
    splices: repair.splices.length === 0 ? patch.splices : [{ start: 0, end: Number.POSITIVE_INFINITY, text }],
    fields: [...repair.fields, ...patch.fields],
    linesBefore,
    linesAfter,
    fixed,
    remaining,
  };
}
