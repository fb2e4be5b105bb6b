import type { JsonObject } from "@ledger/findings";
import { isRealSession, sessionIdOf, type Violation, validateSession } from "@ledger/ledger-schema";
import { toNoteModel } from "@ledger/mirror-renderers";
import type { Problem, RuleSet } from "../engine/rules.js";
import { SESSION_DEFECTS, type SessionCode } from "./defects.js";
import { draftRepair } from "./repair-record.js";
import { hasStaleFlag } from "./repair-times.js";

const COVERED: Problem["fix"] = [];

/** The schema and the renderer each judge the record on their own. Undefined when there is nothing to say. */
function judge(record: JsonObject) {
  const schema = validateSession(record);
  const note = isRealSession(record) ? toNoteModel(record) : undefined;
  const renderError = note && !note.ok ? note.error : undefined;
  if (schema.ok && renderError === undefined && !hasStaleFlag(record)) return undefined;

  const draft = draftRepair(record);
  const { ok, violations: unfixed } = validateSession(draft.record);
  const fix = ok && draft.classes.length > 0 ? draft.edits : undefined;
  const mirrorProblems: Problem<SessionCode>[] =
    renderError === undefined ? [] : [{ code: "mirror_skipped", message: renderError, fix: fix && COVERED }];
  return { schema, mirrorProblems, draft, unfixed, fix };
}

function describe(violations: readonly Violation[], obstacles: string[] = []): string {
  return [...violations.map(({ message }) => message), ...obstacles].join("; ");
}

/** The session ledger's rules. A record is repaired wholly or not at all. */
export const sessionRules: RuleSet<SessionCode> = {
  name: "sessions",
  defects: SESSION_DEFECTS,
  liveWriter: "carry",
  isRecord: (value) => "session_id" in value && ("started_at" in value || "session_type" in value),
  subjectOf: sessionIdOf,
  checkRow({ value }) {
    const verdict = judge(value);
    if (!verdict) return undefined;
    const { schema, mirrorProblems, draft, unfixed, fix } = verdict;
    const classes = draft.classes.map((code) => ({ code, fix: schema.ok ? fix : fix && COVERED }));
    if (schema.ok) return [...mirrorProblems, ...classes];
    // For a record that stays invalid, what matters is what stands in the way.
    const message = fix ? describe(schema.violations) : describe(unfixed, draft.obstacles);
    return [{ code: "schema_invalid", message, fix }, ...mirrorProblems, ...classes];
  },
};

/** The same verdicts as a diagnosis: every violation in one finding, and no finding for each repair class. */
export const integrityRules: RuleSet<SessionCode> = {
  ...sessionRules,
  checkRow({ value }) {
    const verdict = judge(value);
    if (!verdict) return undefined;
    const { schema, mirrorProblems, draft, fix } = verdict;
    if (schema.ok) return [...mirrorProblems, ...draft.classes.map((code) => ({ code, fix }))];
    return [{ code: "schema_invalid", message: describe(schema.violations), fix }, ...mirrorProblems];
  },
};
