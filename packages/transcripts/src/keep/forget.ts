import fs from "node:fs";
import { dirname, join } from "node:path";
import { explainSystemError, HarnError } from "@ledger/findings";
import { syncFolderOf } from "@ledger/jsonl";
import type { Context } from "@ledger/project";
import type { Agent } from "../formats.js";
import { findSessions } from "../sessions/find.js";
import { keptNamed, withSubagents } from "./choose.js";
import { withSessionLock } from "./keep-session.js";
import { keptIn, sizeOfKept } from "./kept.js";
import { keepFolder } from "./manifest.js";

export interface ForgetOptions extends Context {
  /** Session ids, or their starts. */
  ids: readonly string[];
  /** Without it, the result is a preview and nothing is written. */
  apply?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

export interface ForgottenSession {
  session_id: string;
  agent: Agent;
  cwd: string | null;
  status: "previewed" | "forgotten" | "refused";
  reason?: string;
  packed_bytes: number;
  /** Its agent still has it, so the next keep copies it again. */
  present: boolean;
}

export interface Forgetting {
  ok: boolean;
  mode: "dry-run" | "apply";
  sessions: ForgottenSession[];
}

const DOOMED = ".forgotten-";

/** Removes sessions from the keep for good, with those of their subagents. It touches no agent's file. */
export async function forgetTranscripts(options: ForgetOptions): Promise<Forgetting> {
  const { ids, apply, signal } = options;
  const keep = keepFolder(options);
  const all = keptIn(keep);
  const { sessions: present } = findSessions(options);
  const chosen = withSubagents(keptNamed(ids, all, { ...options, keep, present }), all);
  const sessions: ForgottenSession[] = [];
  for (const kept of chosen) {
    const { id, format, folder, manifest } = kept;
    const isPresent = present.some((each) => each.id === id && each.format === format && each.files[0]?.isMain);
    const session = {
      session_id: id,
      agent: format.agent,
      cwd: manifest?.cwd ?? null,
      packed_bytes: sizeOfKept(kept),
      present: isPresent,
    };
    // A fork of a fork needs both.
    const forks = new Set([kept]);
    for (const base of forks) for (const other of all) if (other.manifest?.base?.id === base.id) forks.add(other);
    const needy = [...forks].find((fork) => !chosen.includes(fork));
    try {
      if (needy) throw new HarnError("bad_target", `the kept session ${needy.id} builds on it; name that one too`);
      if (apply) await withSessionLock(folder, signal, async () => remove(folder, id));
      sessions.push({ ...session, status: apply ? "forgotten" : "previewed" });
    } catch (error) {
      const known = explainSystemError(error, `remove ${folder}`);
      if (!(known instanceof HarnError)) throw known;
      sessions.push({ ...session, status: "refused", reason: known.message });
    }
  }
  return { ok: sessions.every(({ status }) => status !== "refused"), mode: apply ? "apply" : "dry-run", sessions };
}

/** It leaves the keep in one step, so that a kill leaves no half session that would count as damaged. */
function remove(folder: string, id: string): void {
  const around = dirname(folder);
  const sweep = () => {
    for (const name of fs.readdirSync(around))
      if (name.startsWith(DOOMED)) fs.rmSync(join(around, name), { recursive: true, force: true });
  };
  sweep();
  fs.renameSync(folder, join(around, DOOMED + id));
  syncFolderOf(folder);
  sweep();
}
