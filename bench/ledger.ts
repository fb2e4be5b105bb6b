import fs from "node:fs";
import { join } from "node:path";

type Row = Record<string, unknown>;

const ROLES = ["Discovery", "Impl-Core", "Impl-Polish", "Quality", "Finalization"];

const DEFECTS: ((row: Row) => Row)[] = [
  (row) => ({
    ...row,
    started_at: String(row.started_at).replace(".000Z", "+02:00"),
    completed_at: String(row.completed_at).replace(".000Z", "+02:00"),
  }),
  (row) => ({ ...row, waves: 4, total_waves: undefined }),
  (row) => ({ ...row, total_agents: undefined, total_files_changed: undefined }),
  (row) => ({ ...row, agent_summary: { complete: 9, partial: 0, failed: 0 } }),
  (row) => ({ ...row, waves: (row.waves as Row[]).map(({ wave, ...rest }) => ({ wave_number: wave, ...rest })) }),
  (row) => ({ ...row, completed_at: undefined, ended_at: row.completed_at }),
];

function validRow(index: number): Row {
  const start = Date.UTC(2026, 0, 1) + index * 60_000;
  const waves = ROLES.slice(0, 3 + (index % 3)).map((role, wave) => ({
    wave: wave + 1,
    role,
    agent_count: 1 + ((index + wave) % 6),
    files_changed: (index * 7 + wave) % 20,
    quality: "pass",
  }));
  return {
    session_id: `main-${new Date(start).toISOString().slice(0, 10)}-deep-${index}`,
    session_type: ["deep", "feature", "housekeeping"][index % 3],
    ...(index % 2 === 0 ? { platform: "claude" } : { branch: "main" }),
    started_at: new Date(start).toISOString(),
    completed_at: new Date(start + 3_600_000).toISOString(),
    duration_seconds: 3600,
    total_waves: waves.length,
    total_agents: 12,
    total_files_changed: index % 40,
    agent_summary: { complete: 11, partial: 1, failed: 0, spiral: 0 },
    waves,
    effectiveness: { planned_issues: 4, completed: 3, carryover: 1, emergent: 0, completion_rate: 0.75 },
    ...(index % 4 === 0 && { issues_closed: [index, index + 1], total_token_input: index * 31 }),
    ...(index % 7 < 2 && { notes: `Closed #${index}; tests 1200 → 1214, one flaky run repeated.` }),
    schema_version: 2,
  };
}

/** Writes a project whose ledger has `rows` rows of about 800 bytes, some of them invalid and repairable. */
export function writeProject(root: string, rows: number, { invalidEvery = 10 } = {}): string {
  const folder = join(root, ".orchestrator", "metrics");
  fs.mkdirSync(folder, { recursive: true });
  const path = join(folder, "sessions.jsonl");
  const fd = fs.openSync(path, "w");
  for (let first = 0; first < rows; first += 1000) {
    let text = "";
    for (let index = first; index < Math.min(rows, first + 1000); index++) {
      const damage =
        (index + 1) % invalidEvery === 0 ? DEFECTS[Math.floor(index / invalidEvery) % DEFECTS.length] : undefined;
      text += `${JSON.stringify(damage?.(validRow(index)) ?? validRow(index))}\n`;
    }
    fs.writeFileSync(fd, text);
  }
  fs.fsyncSync(fd);
  fs.closeSync(fd);
  return path;
}
