// Puts one copy back as a file. No byte of a file that is there already is ever lost.
import fs from "node:fs";
import { basename, dirname } from "node:path";
import { explainSystemError, HarnError, plural, shellCommand } from "@ledger/findings";
import { fingerprintOf, readSpan, sizeOf, syncFolderOf, withFile, withLock, writeBeside } from "@ledger/jsonl";
import type { KnownFormat } from "../formats.js";
import type { Kept } from "./kept.js";
import type { Copy } from "./manifest.js";
import { type Chunks, unpack } from "./pack.js";
import { chunksOf, forEachRecord, recordsOnlyIn } from "./records.js";
import { keptNameOf, type Source, stampOf, withSource } from "./source.js";

export interface PutBack {
  path: string;
  /**
   * A file that is `present` has all that the copy has. One that is only the copy's start is `completed`. One that is
   * damaged and has no message of its own is `replaced`, and set aside. One that goes on where the copy ends is
   * `joined` to it.
   */
  action: "created" | "completed" | "replaced" | "joined" | "present" | "refused";
  reason?: string;
  /** Of the file that was found there. */
  stamp?: string;
}

export function asideOf(path: string, now: Date): string {
  return `${path}.replaced-${now.toISOString().replace(/[-:]|\.\d+/g, "")}`;
}

/** Reads only. */
export async function planPutBack({ folder, format }: Kept, copy: Copy, path: string, now: Date): Promise<PutBack> {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats) return { path, action: "created" };
  const found = { path, stamp: stampOf(stats) };
  return withSource(path, basename(path), async (lines): Promise<PutBack> => {
    const source = { ...lines, length: sizeOf(lines) };
    if (await agree(source, folder, copy))
      return { ...found, action: source.length < copy.content.length ? "completed" : "present" };
    const isTranscript = source.name.endsWith(".jsonl");
    const own = isTranscript
      ? await recordsOnlyIn(chunksOf(source), [unpack(folder, copy)], format.layout.isNote)
      : undefined;
    if (own === 0) return { ...found, action: "replaced" };
    if (own && (await continues(source, unpack(folder, copy), format))) return { ...found, action: "joined" };
    const what = own ? plural(own, "record") : "content";
    const move = shellCommand("mv", "-n", path, asideOf(path, now));
    const reason = `it has ${what} that version ${copy.number} lacks; to get that version all the same, first run: ${move}`;
    return { ...found, action: "refused", reason };
  });
}

/** As when the file was deleted under its agent, which then wrote on into a new one. */
async function continues(source: Source, copy: Chunks, { layout: { linkOf } }: KnownFormat): Promise<boolean> {
  if (!linkOf) return false;
  const ids = new Set<unknown>();
  await forEachRecord(copy, ({ value }) => ids.add(linkOf(value)?.id));
  const links: { isKept: boolean; hangsFromKept: boolean }[] = [];
  await forEachRecord(chunksOf(source), ({ value }) => {
    const link = linkOf(value);
    if (link)
      links.push({ isKept: ids.has(link.id), hangsFromKept: link.parent !== undefined && ids.has(link.parent) });
  });
  return links[0]?.hangsFromKept === true && !links.some(({ isKept }) => isKept);
}

async function* contentOf(folder: string, copy: Copy, { action, path }: PutBack): AsyncGenerator<Buffer> {
  yield* unpack(folder, copy);
  // A copy ends with a whole line.
  if (action === "joined") yield* fs.createReadStream(path);
}

/** Whether one of the two is the start of the other. */
async function agree(source: Source, folder: string, copy: Copy): Promise<boolean> {
  let start = 0;
  for await (const chunk of unpack(folder, copy)) {
    const end = Math.min(source.length, start + chunk.length);
    if (!readSpan(source, { start, end }).equals(chunk.subarray(0, end - start))) return false;
    if (end < start + chunk.length) break;
    start = end;
  }
  return true;
}

interface Writing {
  now: Date;
  /** The time that the file gets, so that it is not deleted again at once. */
  usedAt: Date;
  /** A line to add at the end. */
  lastLine: string | undefined;
  onBytes(count: number): void;
  signal: AbortSignal | undefined;
}

/** The file gets its name only once it is whole and read back. */
export async function putBack(folder: string, copy: Copy, plan: PutBack, writing: Writing): Promise<void> {
  const { signal } = writing;
  try {
    fs.mkdirSync(dirname(plan.path), { recursive: true, mode: 0o700 });
    // A link to another disk stays one.
    const old = plan.stamp ? fs.realpathSync(plan.path) : plan.path;
    await withLock(old, { ...(signal && { signal }) }, async () => {
      const [path, ready] = [keptNameOf(old), `${keptNameOf(old)}.harn-tmp-revived`];
      for (const name of fs.readdirSync(dirname(path)))
        if (name.startsWith(`${basename(path)}.harn-tmp-`)) fs.rmSync(`${dirname(path)}/${name}`);
      try {
        await unpackTo(ready, path, contentOf(folder, copy, plan), writing);
        fs.utimesSync(ready, writing.usedAt, writing.usedAt);
        const stats = fs.statSync(old, { throwIfNoEntry: false });
        if ((stats && stampOf(stats)) !== plan.stamp)
          throw new HarnError("file_changed", `${old} was written to meanwhile, and is left as it is`);
        if (plan.action === "replaced" || plan.action === "joined") fs.renameSync(old, asideOf(old, writing.now));
        fs.renameSync(ready, path);
        if (path !== old) fs.rmSync(old, { force: true });
        syncFolderOf(path);
      } finally {
        fs.rmSync(ready, { force: true });
      }
    });
  } catch (error) {
    throw explainSystemError(error, `write ${plan.path}`);
  }
}

async function unpackTo(ready: string, path: string, chunks: AsyncIterable<Buffer>, writing: Writing): Promise<void> {
  const written = await writeBeside({ path }, ready, async (write) => {
    let isEnded = true;
    for await (const chunk of chunks) {
      writing.signal?.throwIfAborted();
      write(chunk);
      writing.onBytes(chunk.length);
      isEnded = chunk.at(-1) === 10;
    }
    if (writing.lastLine) write(Buffer.from((isEnded ? "" : "\n") + writing.lastLine));
  });
  const read = await withFile(ready, (file) => fingerprintOf(file, sizeOf(file)));
  if (read.sha256 !== written.sha256) throw new HarnError("io_error", `${path} did not hold what was written to it`);
}
