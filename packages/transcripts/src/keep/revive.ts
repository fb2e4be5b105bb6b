import { basename, join, resolve } from "node:path";
import { HarnError, shellCommand } from "@ledger/findings";
import { type Context, isWithin } from "@ledger/project";
import type { TranscriptOptions } from "../check.js";
import type { Agent, KnownFormat } from "../formats.js";
import { foldersOf, homeOf } from "../homes.js";
import { liveWriterOf } from "../live-writer.js";
import { findSessions, pathOf, type Session } from "../sessions/find.js";
import { keepAt, keptNamed, withKeptKin } from "./choose.js";
import { copiesByName, type Kept, keptIn } from "./kept.js";
import { type Copy, pathOfCopy } from "./manifest.js";
import { type PutBack, planPutBack, putBack } from "./put-back.js";
import { keptNameOf } from "./source.js";
import { rankVersions, type Version } from "./versions.js";

export interface ReviveOptions extends Context, Pick<TranscriptOptions, "now" | "onProgress"> {
  /** Session ids, or their starts. */
  ids: readonly string[];
  /** Without it, the result is a preview and nothing is written. */
  apply?: boolean | undefined;
  /** The version of one session's transcript to take. By default, the fullest that is sound. */
  pick?: number | undefined;
  /** Another keep, such as one copied from another machine. */
  from?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface RevivedFile extends Omit<PutBack, "stamp"> {
  /** It is the transcript that resume opens. */
  main: boolean;
  version: number;
  /** All that the keep has, the best first. `records` and `sound` are null where there was nothing to compare. */
  versions: {
    number: number;
    bytes: number;
    modified_at: string;
    intact: boolean;
    records: number | null;
    sound: boolean | null;
  }[];
}

export interface RevivedSession {
  session_id: string;
  agent: Agent;
  /** Its project's folder. */
  cwd: string | null;
  /** False for one that comes along: a subagent's, or one that a fork builds on. */
  named: boolean;
  /** With `refused`, its transcript was not put back. Single files beside that may be refused without it. */
  status: "previewed" | "revived" | "unchanged" | "refused";
  reason?: string | undefined;
  files: RevivedFile[];
  /** The agent's command that opens it. */
  resume: string;
}

export interface Revival {
  /** Nothing was refused, and no copy is damaged. */
  ok: boolean;
  mode: "dry-run" | "apply";
  keep: string;
  sessions: RevivedSession[];
}

interface Job {
  copy: Copy;
  plan: PutBack;
  file: RevivedFile;
}

/** Puts sessions back from the keep, each with all that it needs. It never overwrites a file that has newer content. */
export async function reviveTranscripts(options: ReviveOptions): Promise<Revival> {
  const { ids, apply, pick, signal, now = new Date() } = options;
  const keep = keepAt(options.from, options);
  const all = keptIn(keep);
  const present = findSessions(options).sessions;
  const named = keptNamed(ids, all, { ...options, keep, present });
  if (pick !== undefined && named.length !== 1) throw new HarnError("bad_argument", "--pick is for one session");

  const sessions: RevivedSession[] = [];
  for (const kept of withKeptKin(named, all)) {
    const { id, format, manifest, fault } = kept;
    const session: RevivedSession = {
      ...{ session_id: id, agent: format.agent, cwd: manifest?.cwd ?? null, named: named.includes(kept) },
      ...{ status: "unchanged", files: [], resume: shellCommand(...format.client.resume.split(" "), id) },
    };
    sessions.push(session);
    try {
      if (!manifest) throw new HarnError("io_error", `${fault}; ${BY_HAND} ${kept.folder}`);
      const there = present.find((each) => each.id === id && each.format === format);
      const jobs: Job[] = [];
      for (const copies of copiesByName(manifest).values())
        jobs.push(await planFile(kept, copies, there, { ...options, now, pick: session.named ? pick : undefined }));
      session.files = jobs.map(({ file }) => file);
      const mains = session.files.filter(({ main }) => main);
      if (mains.length > 0 && mains.every(({ action }) => action === "refused")) {
        session.files = mains;
        session.status = "refused";
        continue;
      }
      const due = jobs.filter(({ plan }) => plan.action !== "present" && plan.action !== "refused");
      if (due.length > 0) session.status = apply ? "revived" : "previewed";
      const progress = {
        phase: "write" as const,
        done: 0,
        total: due.reduce((sum, { copy }) => sum + copy.content.length, 0),
      };
      const onBytes = (count: number) => {
        progress.done += count;
        options.onProgress?.(progress);
      };
      // The transcript comes last, so that the agent never lists half a session.
      for (const { copy, plan } of apply ? due.sort((a, b) => Number(a.copy.isMain) - Number(b.copy.isMain)) : []) {
        const lastLine = copy.isMain && copy.name.endsWith(".jsonl") ? format.layout.lineThatRenews?.(now) : undefined;
        await putBack(kept.folder, copy, plan, { now, lastLine, onBytes, signal });
      }
    } catch (error) {
      if (!(error instanceof HarnError) || error.code === "bad_argument") throw error;
      Object.assign(session, { status: "refused", reason: error.message, files: [] });
    }
  }
  const isWhole = ({ action, versions }: RevivedFile) => action !== "refused" && versions.every(({ intact }) => intact);
  const ok = sessions.every(({ status, files }) => status !== "refused" && files.every(isWhole));
  return { ok, mode: apply ? "apply" : "dry-run", keep, sessions };
}

const BY_HAND = "gzip -dc unpacks what can still be read of";

async function planFile(
  kept: Kept,
  copies: Copy[],
  there: Session | undefined,
  options: ReviveOptions & { now: Date },
): Promise<Job> {
  const ranked = await rankVersions(kept, copies);
  const isPicked = options.pick !== undefined && copies.some(({ isMain }) => isMain);
  const chosen = isPicked ? ranked.find(({ copy }) => copy.number === options.pick) : ranked[0];
  if (!chosen)
    throw new HarnError(
      "bad_argument",
      `${kept.id} has no version ${options.pick}, only ${copies
        .map(({ number }) => number)
        .reverse()
        .join(", ")}`,
    );
  const { copy } = chosen;
  // The newest copy knows best where the file lay.
  const path = placeOf(copies[0] ?? copy, kept.format, there, options);
  const damage = `its copy in the keep is damaged; ${BY_HAND} ${pathOfCopy(kept.folder, copy)}`;
  let plan: PutBack = chosen.isIntact
    ? await planPutBack(kept, copy, path, options.now)
    : { path, action: "refused", reason: damage };
  const writer =
    plan.action === "completed" || plan.action === "replaced" ? liveWriterOf(path, undefined, options) : "";
  if (writer) plan = { path, action: "refused", reason: `${writer}; close the session and try again` };
  const { stamp, ...told } = plan;
  return { copy, plan, file: { ...told, main: copy.isMain, version: copy.number, versions: ranked.map(tell) } };
}

function tell({ copy, isIntact, records, isSound }: Version): RevivedFile["versions"][number] {
  const { number, content, modifiedAt } = copy;
  return {
    number,
    bytes: content.length,
    modified_at: modifiedAt,
    intact: isIntact,
    records: records ?? null,
    sound: isSound ?? null,
  };
}

/** A keep may come from another machine, so a copy goes nowhere but among its agent's sessions. */
function placeOf(copy: Copy, format: KnownFormat, there: Session | undefined, context: Context): string {
  const same = there?.files.find(({ name }) => keptNameOf(name) === copy.name);
  if (same) return pathOf(same);
  const [home, tops] = [homeOf(format, context), foldersOf(format, context)];
  const isAside = format.layout.sideFolders?.includes(copy.name.split("/")[0] ?? "") && copy.folder === "";
  if (isAside) return join(home, copy.name);
  const folders = [
    there?.files.find(({ isMain }) => isMain)?.folder,
    resolve(home, copy.folder),
    join(tops[0] ?? home, basename(copy.folder)),
  ];
  const isSessions = (path: string) =>
    tops.some((top) => isWithin(top, path) && format.layout.ownerOf(path.slice(top.length + 1).split("/"), path));
  const path = folders.flatMap((folder) => (folder ? join(folder, copy.name) : [])).find(isSessions);
  if (!path) throw new HarnError("bad_target", `${copy.name} has no place among the sessions of ${format.title}`);
  return path;
}
