import fs from "node:fs";
import { join } from "node:path";

const EVENTS_PER_SESSION = 100;
const CONCURRENT_SESSIONS = 4;
const EVENTS_PER_FILE = 200_000;

const WORK = [
  { event: "orchestrator.turn.stopped", duration_ms: 5321, branch: "main" },
  { event: "orchestrator.session.stopped", duration_ms: 5321, branch: "main" },
  { event: "orchestrator.tool.completed", tool: "Bash", exit_code: 0 },
  { event: "orchestrator.agent.stopped", agent: "code-implementer" },
  { event: "orchestrator.wave.completed", wave: 2 },
];

function uuidOf(session: number): string {
  return `${(Math.imul(session, 0x9e3779b1) >>> 0).toString(16).padStart(8, "0")}-1111-4222-8333-444455556666`;
}

function timeAt(index: number): string {
  return new Date(Date.UTC(2026, 0, 1) + index * 7001).toISOString();
}

function eventAt(index: number): object {
  const round = Math.floor(index / CONCURRENT_SESSIONS);
  const step = round % EVENTS_PER_SESSION;
  const session = Math.floor(round / EVENTS_PER_SESSION) * CONCURRENT_SESSIONS + (index % CONCURRENT_SESSIONS);
  const label = { semantic_session_id: `main-2026-01-01-deep-${session}` };
  let details: object | undefined = { ...WORK[index % WORK.length], ...(step % 3 === 0 && label) };
  if (step === 0) details = { event: "orchestrator.session.started", platform: "claude", native_source: "startup" };
  if (step === EVENTS_PER_SESSION - 1) details = { event: "orchestrator.session.ended", ...label, reason: "other" };
  return { timestamp: timeAt(index), session_id: uuidOf(session), ...details, schema_version: 1 };
}

/** Writes a history over several files, and a ledger with a stub for each session that only the events can classify. */
export function writeHistory(root: string, events: number): { files: string[]; sessions: number } {
  const metrics = join(root, ".orchestrator", "metrics");
  fs.mkdirSync(join(metrics, "_archive"), { recursive: true });
  const files: string[] = [];
  const write = (name: string, count: number, rowAt: (index: number) => object) => {
    files.push(join(metrics, name));
    const text = Array.from({ length: count }, (_, index) => `${JSON.stringify(rowAt(index))}\n`).join("");
    fs.writeFileSync(join(metrics, name), text, { flush: true });
  };

  const stamp = (index: number) => timeAt(index).replace(/[-:]|\.\d+/g, "");
  for (let first = 0; first < events; first += EVENTS_PER_FILE) {
    const end = Math.min(events, first + EVENTS_PER_FILE);
    const name = end === events ? "events.jsonl" : `_archive/events-${stamp(first)}_${stamp(end - 1)}.jsonl`;
    write(name, end - first, (index) => eventAt(first + index));
  }
  const sessions = events / EVENTS_PER_SESSION;
  write("sessions.jsonl", sessions, (session) => ({
    session_id: `main-2026-01-01-deep-${session}`,
    session_type: "unknown",
    started_at: timeAt(session * EVENTS_PER_SESSION),
    completed_at: timeAt((session + 1) * EVENTS_PER_SESSION),
    total_waves: 0,
    waves: [],
    agent_summary: { complete: 0, partial: 0, failed: 0, spiral: 0 },
    total_agents: 0,
    total_files_changed: 0,
    status: "abandoned",
    raw_session_id: session % 2 === 0 ? uuidOf(session) : undefined,
    _backfill_source: "events-jsonl",
  }));
  return { files, sessions };
}
