// One session: what it holds, and the blanking of that in all of its places.
import fs from "node:fs";
import { explainSystemError, HarnError } from "@ledger/findings";
import { type LockOptions, peek, readSpan, sizeOf } from "@ledger/jsonl";
import { type Context, realPlaceOf } from "@ledger/project";
import { CredentialFinder } from "@ledger/secrets";
import { withSessionLock } from "../keep/keep-session.js";
import { liveWriterOf } from "../live-writer.js";
import { lastTextIn } from "../sessions/ends.js";
import { compressionOf } from "./coding.js";
import { groupInKeep } from "./in-keep.js";
import { groupOnDisk, SideFiles } from "./on-disk.js";
import { type Group, type Place, unreadable } from "./place.js";
import { Search, type Seen } from "./search.js";
import type { Subject } from "./select.js";

export interface Setting extends Context, LockOptions {
  apply?: boolean | undefined;
  /** For the first look at each session. */
  sideFiles: SideFiles;
  onBytes(count: number): void;
}

export interface Scrubbed {
  /** `refused` while a writer may be live. */
  status: "clean" | "found" | "blanked" | "refused" | "failed";
  reason?: string | undefined;
  /** As it was before any blank. */
  seen: Map<Place, Seen>;
  /** The files with a credential that have another name too. */
  linked: string[];
}

const TAIL_BYTES = 64 * 1024;

export const valuesIn = (seen: Iterable<Seen>) =>
  [...seen].flatMap(({ credentials }) => [...credentials].map(([value, { kind }]): [string, string] => [value, kind]));

/** The places that give a credential away by themselves. */
export function firstLookAt(subject: Subject, setting: Setting): Promise<Map<Place, Seen>> {
  const search = new Search(new CredentialFinder(setting.env), setting.signal, setting.onBytes);
  return searchAll(groupsOf(subject, setting, setting.sideFiles), search);
}

/** A credential that one place gives away, as in TOKEN=…, may stand alone in another. `known` has them all. */
export async function scrub(
  subject: Subject,
  setting: Setting,
  plain: Map<Place, Seen>,
  known: Map<string, string>,
): Promise<Scrubbed> {
  const { env, signal } = setting;
  if (known.size === 0) return { status: "clean", seen: plain, linked: [] };
  const search = new Search(new CredentialFinder(env, known), signal, setting.onBytes);
  const seen = await searchAll(groupsOf(subject, setting, setting.sideFiles), search);
  if (valuesIn(seen.values()).length === 0) return { status: "clean", seen, linked: [] };
  const dirty = [...seen].flatMap(([place, { credentials }]) => (credentials.size > 0 ? place : []));
  const linked = dirty.flatMap(({ path }) =>
    (fs.statSync(path, { throwIfNoEntry: false })?.nlink ?? 0) > 1 ? path : [],
  );
  const found = { seen, linked };
  try {
    const writer = writerOf(subject, dirty, setting);
    if (writer) throw new HarnError("live_writer", `${writer}; close the session and try again`);
    if (!setting.apply) return { status: "found", ...found };
    const telling = new Set([...plain].flatMap(([{ key }, { credentials }]) => (credentials.size > 0 ? key : [])));
    const work = () => blankAll(subject, setting, search, telling);
    // No keep may copy a file that is not blanked yet.
    await (subject.kept ? withSessionLock(subject.kept.folder, signal, work) : work());
    return { status: "blanked", ...found };
  } catch (error) {
    const explained = explainSystemError(error, "blank it");
    if (!(explained instanceof HarnError)) throw error;
    return { status: explained.code === "live_writer" ? "refused" : "failed", reason: explained.message, ...found };
  }
}

function groupsOf({ paths, kept, isHistory }: Subject, options: LockOptions, sideFiles: SideFiles): Group[] {
  const kind = isHistory ? "history" : "transcript";
  const groups = [...new Set(paths.map(realPlaceOf))].map((path) => groupOnDisk(path, kind, sideFiles, options));
  if (!kept) return groups;
  try {
    return [groupInKeep(kept.folder), ...groups];
  } catch (error) {
    return [unreadable(kept.folder, "keep", error), ...groups];
  }
}

async function searchAll(groups: Group[], search: Search): Promise<Map<Place, Seen>> {
  const seen = new Map<Place, Seen>();
  for (const place of groups.flatMap(({ places }) => places)) seen.set(place, await search.in(place));
  return seen;
}

/** `telling` are the places that give a credential away. They go last, so that a run after a kill still learns it. */
async function blankAll(subject: Subject, setting: Setting, search: Search, telling: Set<string>): Promise<void> {
  const tells = ({ places }: Group) => Number(places.some(({ key }) => telling.has(key)));
  const groups = groupsOf(subject, setting, new SideFiles()).sort((a, b) => tells(a) - tells(b));
  for (const group of groups) {
    const seen = await searchAll([group], search);
    const dirty = [...seen].flatMap(([place, { credentials, fault }]) => (credentials.size > 0 && !fault ? place : []));
    if (dirty.length > 0) await group.blank(dirty, (content) => search.cleaned(content));
  }
  for (const [{ path }, { credentials, fault }] of await searchAll(groupsOf(subject, setting, new SideFiles()), search))
    if (credentials.size > 0)
      throw new HarnError("io_error", `${path} still holds a credential${fault ? `: ${fault}` : "; run this again"}`);
}

function writerOf({ id, live }: Subject, dirty: Place[], context: Context): string | undefined {
  const mains = live?.files.flatMap(({ folder, name, isMain }) => (isMain ? `${folder}/${name}` : [])) ?? [];
  const others = dirty.flatMap(({ path, kind }) => (kind === "transcript" ? path : []));
  for (const path of new Set([...mains, ...others])) {
    const tail = peek(path, (fd) => {
      const end = sizeOf({ path, fd });
      return readSpan({ path, fd }, { start: Math.max(0, end - TAIL_BYTES), end });
    });
    // The last record may be longer than the tail, or of a kind that has no time. Then the file's own time decides.
    const lastTimestamp =
      tail &&
      (lastTextIn(tail, "timestamp") ?? (mains.includes(path) && !compressionOf(path) ? fs.statSync(path).mtime : ""));
    const writer = tail && liveWriterOf(path, { sessionId: id, lastTimestamp }, context);
    if (writer) return writer;
  }
  return undefined;
}
