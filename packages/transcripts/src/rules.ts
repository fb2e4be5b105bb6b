import { defineRules, type FileProblem, type FileRule, type RuleSet } from "@ledger/repair-engine";
import { type Code, TRANSCRIPT_DEFECTS } from "./defects.js";
import { type Circumstances, type Inspector, inspectorFor } from "./inspector.js";
import { isRecord } from "./read-file.js";

function rulesWith(checkFile: () => FileRule<Code>): RuleSet<Code> {
  return defineRules({ name: "transcript", defects: TRANSCRIPT_DEFECTS, liveWriter: "refuse", isRecord, checkFile });
}

/** Has the engine turn edits that are already decided into bytes. */
export function planningRules(problems: FileProblem<Code>[]): RuleSet<Code> {
  return rulesWith(() => ({ visit() {}, finish: () => problems }));
}

/** Reads the repaired file afresh. It must need no further repair, and resume must send each message that was promised. */
export function verifyingRules(circumstances: Circumstances, promised: readonly string[]): RuleSet<Code> {
  return rulesWith(() => {
    let inspector: Inspector | undefined;
    return {
      visit(row) {
        inspector ??= inspectorFor(row.value);
        inspector?.visit(row);
      },
      finish() {
        const { sent, issues = [] } = inspector?.finish(circumstances) ?? {};
        const reached = new Set(sent?.now);
        const lost = promised.find((uuid) => !reached.has(uuid));
        if (lost) return [{ code: "history_lost", message: `resume would not reach ${lost}` }];
        const left = issues.find(
          ({ code, fix = TRANSCRIPT_DEFECTS[code].fix, severity }) => fix === "safe" && severity !== "note",
        );
        return left ? [{ code: "history_lost", message: `${left.code} would remain on line ${left.line}` }] : [];
      },
    };
  });
}
