import fs from "node:fs";
import { dirname } from "node:path";

function session(day: number, changes: object = {}): string {
  return JSON.stringify({
    session_id: `main-2026-03-0${day}-feature-1`,
    session_type: "feature",
    started_at: `2026-03-0${day}T09:00:00Z`,
    completed_at: `2026-03-0${day}T10:30:00Z`,
    total_waves: 1,
    waves: [{ wave: 1, role: "Implement", agent_count: 3 }],
    agent_summary: { complete: 3, partial: 0, failed: 0, spiral: 0 },
    total_agents: 3,
    total_files_changed: 7,
    ...changes,
  });
}

export function writeDemoLedger(path: string): void {
  const lines = [
    session(1),
    session(2, { started_at: "2026-03-02T10:00:00+01:00" }),
    session(3, { total_files_changed: undefined }),
    // A write that was cut off, and the next one glued onto it.
    session(4).slice(0, 90) + session(5),
  ];
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, `${lines.join("\n")}\n`, { flag: "wx" });
}
