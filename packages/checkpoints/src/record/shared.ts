// Our records in git. Each clone writes to a ref of its own, so no two ever have to be merged.
import { fieldsOf, HarnError, isJsonObject, itemsOf } from "@ledger/findings";
import { parseJson } from "@ledger/jsonl";
import type { Objects } from "../git/objects.js";
import type { ListedRef } from "../git/repository.js";
import { listTrees } from "../git/trees.js";
import type { CommitRecord, SharedRecord } from "./recorded.js";
import { asShared, type Git } from "./rewritten.js";

export const HARN_REFS = "refs/harn";
export const OWN_REF = "refs/harn/shared";
/** On a remote, and once fetched. Each clone's ref is in here under its id. */
export const TEAM_REFS = "refs/harn/records";
/** Holds the clone's id while it shares. */
export const SHARE_SETTING = "harn.share";

const PATH = /^([0-9a-f]{2})\/([0-9a-f]{38,62})\.json$/;

/** The blob of each commit's record in these refs. */
async function blobsIn(
  objects: Objects,
  tips: ListedRef[],
): Promise<{ tip: string | undefined; blobs: Map<string, string> }> {
  await objects.noteAbsent(tips.map(({ commit }) => commit));
  const entries = (await listTrees(objects, tips)).flatMap((each) => each.entries);
  const named = entries.filter(({ path }) => PATH.test(path));
  return { tip: tips[0]?.commit, blobs: new Map(named.map(({ path, oid }) => [path.replace(PATH, "$1$2"), oid])) };
}

/** Those of commits that the ledger does not know. One that this harn cannot read is left out. */
export async function readShared(refs: ListedRef[], objects: Objects, known: Map<string, unknown>) {
  const ours = refs.filter(({ name }) => name.startsWith(`${HARN_REFS}/`));
  const blobs = [...(await blobsIn(objects, ours)).blobs].filter(([commit]) => !known.has(commit));
  const contents = await objects.readAll(blobs.map(([, oid]) => oid));
  const records = new Map<string, SharedRecord>();
  for (const [commit, oid] of blobs) {
    const record = parseJson(contents.get(oid)?.toString() ?? "");
    if (isSharedRecord(record) && record.commit === commit) records.set(commit, record);
  }
  return records;
}

/** Adds the records that our own ref lacks, and returns how many. */
export async function addToShared(records: CommitRecord[], git: Git, now: Date): Promise<number> {
  const { tip, blobs } = await blobsIn(git.objects, await git.repository.listRefs([OWN_REF]));
  const fresh = await asShared(
    records.filter(({ commit }) => !blobs.has(commit)),
    git,
  );
  if (fresh.length === 0) return 0;
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const files = fresh.map(
    (record) => `M 644 inline ${record.commit.replace(/^../, "$&/")}.json\n${data(`${JSON.stringify(record)}\n`)}`,
  );
  const committer = `committer harn <harn@localhost> ${Math.floor(now.getTime() / 1000)} +0000\n`;
  const input = `commit ${OWN_REF}\n${committer}${data("Record the sessions behind commits\n")}${tip ? `from ${tip}\n` : ""}${files.join("")}`;
  // It moves the ref only forward, so of two at once one fails, and the next adds what that one had.
  await git.repository.run(["fast-import", "--quiet"], { input }).catch((error: Error) => {
    throw new HarnError("io_error", `${OWN_REF} was not updated; run "harn checkpoints share" (${error.message})`);
  });
  return fresh.length;
}

// It comes from another machine.
function isSharedRecord(value: unknown): value is SharedRecord {
  const isText = (each: unknown) => typeof each === "string";
  const areTexts = (list: unknown) => Array.isArray(list) && list.every(isText);
  const isSession = (each: unknown) => {
    const { session_id, agent, verdict, reason, files, spans, transcript_path } = fieldsOf(each);
    return (
      [session_id, agent, reason].every(isText) &&
      /^(?:(?:not-)?contributed|unknown)$/.test(String(verdict)) &&
      areTexts(files) &&
      transcript_path === undefined &&
      Array.isArray(spans) &&
      spans.every((span) => itemsOf(span).length === 2 && itemsOf(span).every(Number.isFinite))
    );
  };
  const { version, recorded_at, sessions, print } = fieldsOf(value);
  const { authorship, subject, files: prints } = fieldsOf(print);
  return (
    version === 1 &&
    isText(recorded_at) &&
    !Number.isNaN(Date.parse(String(recorded_at))) &&
    Array.isArray(sessions) &&
    sessions.every(isSession) &&
    isJsonObject(prints) &&
    areTexts([authorship, subject]) &&
    Object.values(prints)
      .map(fieldsOf)
      .every(({ before, after, lines }) => areTexts([before, after]) && areTexts(lines))
  );
}
