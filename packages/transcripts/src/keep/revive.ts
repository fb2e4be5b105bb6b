import { resolve } from "node:path";
import { HarnError, shellCommand } from "@ledger/findings";
import { type Context, expandHome, realPlaceOf, requireDirectory } from "@ledger/project";
import type { TranscriptOptions } from "../check.js";
import type { Agent } from "../formats.js";
import { homeOf } from "../homes.js";
import { liveWriterOf } from "../live-writer.js";
import { projectOfKept, readJournals } from "../move/journal.js";
import { moveSessions } from "../move/move-sessions.js";
import { findSessions } from "../sessions/find.js";
import { keepAt, keptNamed, withKeptKin } from "./choose.js";
import { copiesByName, type Kept, keptIn } from "./kept.js";
import { type Copy, pathOfCopy } from "./manifest.js";
import { type Place, placeOf, type Whereabouts } from "./place.js";
import { type PutBack, planPutBack, putBack } from "./put-back.js";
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
  /** The project folder that the sessions are to belong to. By default, their own. */
  into?: string | undefined;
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
  /** Its transcript afterwards, if it was made a session of another folder. */
  moved_to?: string | undefined;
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

const BY_HAND = "gzip -dc unpacks what can still be read of";
/** A file that changed within the last minute passes for an open session, which harn neither repairs nor moves. */
const SETTLED_MS = 120_000;

interface Job extends Pick<Place, "claim"> {
  copy: Copy;
  plan: PutBack;
  file: RevivedFile;
}

/** Puts sessions back from the keep, each with all that it needs. It never overwrites a file that has newer content. */
export async function reviveTranscripts(options: ReviveOptions): Promise<Revival> {
  const { ids, apply, pick, signal, now = new Date() } = options;
  const into = options.into && realPlaceOf(resolve(options.cwd, expandHome(options.into, options)));
  if (into) requireDirectory(into);
  const keep = keepAt(options.from, options);
  const all = keptIn(keep);
  const present = findSessions(options).sessions;
  const named = keptNamed(ids, all, { ...options, keep, present });
  if (pick !== undefined && named.length !== 1) throw new HarnError("bad_argument", "--pick is for one session");

  const { journals } = readJournals(options);
  const usedAt = new Date(now.getTime() - SETTLED_MS);
  const sessions: RevivedSession[] = [];
  for (const kept of withKeptKin(named, all)) {
    const { id, format, manifest, fault } = kept;
    const session: RevivedSession = {
      ...{ session_id: id, agent: format.agent, cwd: manifest?.cwd ?? null, named: named.includes(kept) },
      ...{ status: "unchanged", files: [], resume: shellCommand(...format.client.resume.split(" "), id) },
    };
    sessions.push(session);
    try {
      if (!manifest) throw new HarnError("io_error", `${fault}; ${BY_HAND} each .gz file below ${kept.folder}`);
      const there = present.find((each) => each.id === id && each.format === format);
      const movedTo = there?.files[0]?.isMain ? undefined : projectOfKept(journals, manifest);
      const wanted = (session.named && into) || (movedTo === manifest.cwd ? undefined : movedTo);
      const project = wanted || (format.relocation.claim && manifest.cwd);
      const jobs: Job[] = [];
      for (const copies of copiesByName(manifest).values())
        jobs.push(
          await planFile(kept, copies, {
            ...options,
            format,
            there,
            project,
            now,
            pick: session.named ? pick : undefined,
          }),
        );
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
      for (const { copy, plan, claim } of apply
        ? due.sort((a, b) => Number(a.copy.isMain) - Number(b.copy.isMain))
        : []) {
        const lastLine =
          copy.isMain && copy.name.endsWith(".jsonl") ? format.layout.lineThatRenews?.(usedAt) : undefined;
        claim?.();
        await putBack(kept.folder, copy, plan, { now, usedAt, lastLine, onBytes, signal });
      }
      if (wanted) await moveInto(wanted, session, kept, options);
      if (apply) await enlist(session, kept, options);
    } catch (error) {
      if (!(error instanceof HarnError) || error.code === "bad_argument") throw error;
      Object.assign(session, { status: "refused", reason: error.message, files: [] });
    }
  }
  const isWhole = ({ action, versions }: RevivedFile) => action !== "refused" && versions.every(({ intact }) => intact);
  const ok = sessions.every(({ status, reason, files }) => status !== "refused" && !reason && files.every(isWhole));
  return { ok, mode: apply ? "apply" : "dry-run", keep, sessions };
}

async function moveInto(into: string, session: RevivedSession, { id, format }: Kept, options: ReviveOptions) {
  const own = findSessions(options, [format]).sessions.filter((each) => each.id === id && each.files[0]?.isMain);
  const [move] = await moveSessions(own, into, options);
  if (move?.status === "refused") session.reason = `it cannot be made a session of ${into}: ${move.reason}`;
  else session.cwd = into;
  if (move?.status === "previewed" || move?.status === "applied")
    Object.assign(session, { status: options.apply ? "revived" : "previewed", moved_to: move.to });
}

async function enlist(session: RevivedSession, { id, format, manifest }: Kept, context: Context): Promise<void> {
  const path = session.files.findLast(({ main, action }) => main && action !== "refused")?.path;
  try {
    const about = { id, title: manifest?.title, cwd: session.cwd ?? undefined };
    if (path) await format.layout.enlist?.({ ...about, path }, { ...context, home: homeOf(format, context) });
  } catch (error) {
    if (!(error instanceof HarnError)) throw error;
    session.reason ??= `${format.title} may not list it until you have resumed it by its id: ${error.message}`;
  }
}

async function planFile(
  kept: Kept,
  copies: Copy[],
  options: ReviveOptions & Whereabouts & { now: Date },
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
  const { path, claim } = placeOf(copies[0] ?? copy, options);
  const damage = `its copy in the keep is damaged; ${BY_HAND} ${pathOfCopy(kept.folder, copy)}`;
  let plan: PutBack = chosen.isIntact
    ? await planPutBack(kept, copy, path, options.now)
    : { path, action: "refused", reason: damage };
  const writer = /^(?:completed|replaced|joined)$/.test(plan.action) ? liveWriterOf(path, undefined, options) : "";
  if (writer) plan = { path, action: "refused", reason: `${writer}; close the session and try again` };
  const { stamp, ...told } = plan;
  return { copy, plan, claim, file: { ...told, main: copy.isMain, version: copy.number, versions: ranked.map(tell) } };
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
