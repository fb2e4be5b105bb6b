import fs from "node:fs";
import { join, relative, resolve } from "node:path";
import type { HookEvent } from "@ledger/adapters";
import { itemsOf } from "@ledger/findings";
import { ancestorsOf, type Context, firstSet, inMainCheckout, isWithin, realPlaceOf } from "@ledger/project";
import { readCache } from "./cache.js";
import { sha256 } from "./ids.js";
import { produce } from "./own/producer.js";
import { pendingRecovery } from "./own/verify.js";
import { findPlaces, isHarnerys, type Places } from "./places.js";
import { agentProcess } from "./processes.js";

export interface HookContext extends Context {
  now: Date;
  parentPid: number;
  /** What the tool call edits, as the agent names it. */
  editedPaths: string[];
}

/** A working session's tool calls are recorded at most this often. That keeps it listed, and keeps the hook fast. */
const HEARTBEAT_MS = 60_000;

/** Records what a hook saw, if the project has a ledger of ours. Returns a warning if that cannot take it. */
export async function observeHook(event: HookEvent, context: HookContext): Promise<string | undefined> {
  const { moment, sessionId, agent } = event;
  const cwd = resolve(context.cwd, event.cwd ?? ".");
  const places = findPlaces({ ...context, cwd });
  if (!moment || !sessionId || !places || isHarnerys(places)) return undefined;
  if (![places.epoch, places.snapshot].some(fs.existsSync) && !pendingRecovery(places)) return undefined;

  const edited = context.editedPaths.map((path) => realPlaceOf(resolve(cwd, path)));
  const here = worktreeOf(realPlaceOf(cwd), places);
  const worktree = edited[0] === undefined ? here : (checkoutOf(edited[0], places) ?? here);
  const paths = edited.filter((path) => isWithin(worktree, path)).map((path) => relative(worktree, path));
  if (moment === "afterTool" && paths.length === 0) return undefined;
  if (moment === "beforeTool" && isOldNews(places, sessionId, paths, context.now)) return undefined;

  const produced = await produce(places, {
    moment,
    time: context.now.toISOString(),
    agent,
    sessionId,
    // A subagent's events carry its parent's session id, but a model and a folder of their own.
    model: event.subagentId ? undefined : event.model?.slice(0, 200),
    sessionKind: firstSet(context, "HARN_SESSION_KIND"),
    process: agentProcess(context.parentPid, agent === "claude-code" ? context.env : {}),
    worktree,
    failed: event.failed,
    transcriptPath: event.transcriptPath,
    detail: (event.toolName ?? (moment.startsWith("subagent") ? event.subagentType : event.cause))?.slice(0, 200),
    promptDigest: moment === "prompt" && event.prompt ? sha256(event.prompt).slice(0, 16) : undefined,
    subagentId: event.subagentId,
    paths,
  });
  if (produced.outcome === "recorded" || produced.why === "locked") return undefined;
  return "The coordination ledger cannot be used, so this session's events wait in a spool. Ask the user before recovering it. This says what is wrong: harn ledger-v3 status";
}

function isOldNews(places: Places, sessionId: string, paths: string[], now: Date): boolean {
  const { activity, last_heartbeat: heartbeat, files_touched: files } = readCache(places, sessionId);
  const age = now.getTime() - Date.parse(String(heartbeat));
  return activity === "working" && Math.abs(age) < HEARTBEAT_MS && paths.every((path) => itemsOf(files).includes(path));
}

/** The project's checkout or linked worktree that holds a path. */
function checkoutOf(path: string, { root }: Places): string | undefined {
  const realRoot = realPlaceOf(root);
  const isWorktree = (folder: string) =>
    fs.existsSync(join(folder, ".git")) && realPlaceOf(inMainCheckout(folder)) === realRoot;
  return [...ancestorsOf(path)].find((folder) => folder === realRoot || isWorktree(folder));
}

function worktreeOf(folder: string, places: Places): string {
  return checkoutOf(folder, places) ?? realPlaceOf(places.root);
}
