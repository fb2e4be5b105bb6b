import { join } from "node:path";
import { project, write } from "./files.js";
import { session } from "./records.js";

export function uuid(n) {
  return `0000000a-0000-4000-8000-${String(n).padStart(12, "0")}`;
}

/** An event of session `n`, at that time of 7 April 2026. */
export function event(n, name, clock = "10:30", fields = {}) {
  return { timestamp: `2026-04-07T${clock}:00.000Z`, event: `orchestrator.${name}`, session_id: uuid(n), ...fields };
}

export function started(n, fields = {}, clock = "10:00") {
  return event(n, "session.started", clock, {
    platform: "claude",
    native_source: "startup",
    branch: "main",
    ...fields,
  });
}

export function skillCall(n, skill = "review", timestamp = "2026-04-07T10:10:00Z") {
  return { timestamp, event: "selected", skill, session_id: uuid(n) };
}

/** A backfilled row for session `n`. */
export function stub(n, changes = {}) {
  return session({
    session_id: `stub-${n}`,
    session_type: "housekeeping",
    started_at: "2026-04-07T10:00:00Z",
    completed_at: "2026-04-07T11:00:00Z",
    total_waves: 0,
    waves: [],
    agent_summary: { complete: 0, partial: 0, failed: 0, spiral: 0 },
    total_agents: 0,
    total_files_changed: 0,
    status: "abandoned",
    raw_session_id: uuid(n),
    _backfill_source: "events-jsonl",
    ...changes,
  });
}

/** A string stands for itself, as a line that need not be JSON. */
export function jsonl(rows) {
  return rows.map((value) => `${typeof value === "string" ? value : JSON.stringify(value)}\n`).join("");
}

/** A project with these records, and other files of its metrics folder by name. */
export function history(records, files = {}, root = undefined) {
  const made = project(jsonl(records), root);
  for (const [name, rows] of Object.entries(files)) write(join(made.metrics, name), jsonl(rows));
  return made;
}

/** The STATE.md of session 1, which ran from 10:00 to 11:30. A field that is undefined is left out. */
export function stateFile(root, changes = {}, folder = ".claude") {
  const fields = {
    "schema-version": 1,
    "session-type": "deep",
    branch: "work",
    issues: "[1, #2",
    started_at: "2026-04-07T12:00:00+02:00",
    status: "completed # by hand",
    updated: '"2026-04-07T11:30:00Z"',
    session: "label",
    "session-id": uuid(1),
    "session-start-ref": "0123456",
    ...changes,
  };
  const lines = Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${value}`));
  return write(join(root, folder, "STATE.md"), ["\ufeff---", ...lines, "---", "status: active", ""].join("\r\n"));
}
