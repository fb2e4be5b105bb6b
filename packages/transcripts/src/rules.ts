import { defineRules, type FileProblem, type RuleSet } from "@ledger/repair-engine";
import { type Code, TRANSCRIPT_DEFECTS } from "./defects.js";
import { type DamagedLine, type Inspector, inspectorFor, type Outcome } from "./inspector.js";
import { isRecord } from "./read-file.js";

/** The rules for one repair of one file. The first pass plans; any later one verifies the result against it. */
export function rulesFor(
  optIn: readonly string[],
  damage: readonly DamagedLine[],
): { rules: RuleSet<Code>; planned(): Outcome | undefined } {
  let planned: Outcome | undefined;
  const checkFile = () => {
    let inspector: Inspector | undefined;
    return {
      visit(row: Parameters<Inspector["visit"]>[0]) {
        inspector ??= inspectorFor(row.value);
        inspector?.visit(row);
      },
      finish(): FileProblem<Code>[] {
        const outcome = inspector?.finish(optIn, planned ? [] : damage) ?? { issues: [], problems: [], gone: [] };
        const reached = new Set(outcome.live?.before);
        const lost = planned?.live?.before.find((uuid) => !reached.has(uuid) && !planned?.live?.dropped.has(uuid));
        planned ??= outcome;
        return lost ? [{ code: "history_lost", message: `resume would no longer reach ${lost}` }] : outcome.problems;
      },
    };
  };
  return {
    rules: defineRules({ name: "transcript", defects: TRANSCRIPT_DEFECTS, liveWriter: "refuse", isRecord, checkFile }),
    planned: () => planned,
  };
}
