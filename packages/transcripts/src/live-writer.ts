// Claude Code opens its transcript only for each append, so an open file is just one sign among several.
import fs from "node:fs";
import { basename, join } from "node:path";
import { isRunning, openWriters } from "@ledger/jsonl";
import type { Context } from "@ledger/project";
import { claudeHome, codexHome, settingsIn } from "./homes.js";
import type { Inspector } from "./inspector.js";

const RECENT_MS = 60_000;

/** Why a client may still be writing to this transcript; undefined when nothing says so. */
export function liveWriterOf(path: string, inspector: Inspector | undefined, context: Context): string | undefined {
  const [pid] = openWriters(path);
  if (pid !== undefined) return `process ${pid} has it open for writing`;
  const ids = [inspector?.sessionId, ...(basename(path).match(/[0-9a-f]{8}-[0-9a-f-]{27}/g) ?? [])].filter(
    (id) => id !== undefined,
  );
  const { CLAUDE_CODE_SESSION_ID, CODEX_THREAD_ID } = context.env;
  if (ids.some((id) => id === CLAUDE_CODE_SESSION_ID || id === CODEX_THREAD_ID))
    return "this command runs inside that very session";
  const running = claudeProcesses(context).find(({ sessionId }) => ids.includes(String(sessionId)));
  if (running) return `Claude Code has it open in process ${running.pid}`;
  if (ids.some((id) => isLocked(join(codexHome(context), "thread-writer-locks", `${basename(id)}.lock`))))
    return "Codex holds its writer lock";
  const times = [Date.parse(String(inspector?.lastTimestamp)), fs.statSync(path).mtimeMs];
  return times.every((time) => Math.abs(Date.now() - time) < RECENT_MS)
    ? "its last record is less than a minute old"
    : undefined;
}

function claudeProcesses(context: Context): { pid: number; sessionId: unknown }[] {
  const folder = join(claudeHome(context), "sessions");
  const pids = (fs.existsSync(folder) ? fs.readdirSync(folder) : []).flatMap(
    (name) => /^(\d+)\.json$/.exec(name)?.[1] ?? [],
  );
  return pids
    .filter((pid) => isRunning(Number(pid), "0"))
    .map((pid) => ({ pid: Number(pid), sessionId: settingsIn(join(folder, `${pid}.json`)).sessionId }));
}

// The lock file outlives its holder. Where the kernel's table cannot be read, it has to be taken at its word.
function isLocked(path: string): boolean {
  const inode = fs.statSync(path, { throwIfNoEntry: false, bigint: true })?.ino;
  return (
    inode !== undefined &&
    (!fs.existsSync("/proc/locks") || fs.readFileSync("/proc/locks", "latin1").includes(`:${inode} `))
  );
}
