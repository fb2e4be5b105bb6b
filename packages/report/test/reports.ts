export const finding = (changes = {}) => ({
  code: "schema_invalid",
  severity: "warn",
  path: "/work dir/app/.orchestrator/metrics/sessions.jsonl",
  line: 2,
  subject: "s-1",
  message: "waves must be an array",
  fix: "safe",
  ...changes,
});

export const store = (findings, changes = {}) => ({
  kind: "sessions",
  path: "/work dir/app/.orchestrator/metrics/sessions.jsonl",
  status: "warn",
  summary: "2 records",
  findings,
  ...changes,
});

const defect = (meaning) => ({ severity: "warn", fix: "safe", meaning, remedy: "Repair it." });

export const report = (...stores) => ({
  version: "1.2.3",
  createdAt: "2026-04-07T10:00:00.000Z",
  projects: [{ root: "/work dir/app", status: "warn", stores, next: [] }],
  defects: {
    sessions: { schema_invalid: defect("It breaks the schema."), glued: defect("Glued in the ledger.") },
    transcripts: { glued: defect("Glued in a transcript.") },
  },
});
