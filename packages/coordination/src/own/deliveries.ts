// An agent sends each event to every hook of ours that it has loaded: the project's, the user's, and in Cursor those of
// Claude Code too. Its settings cannot tell for sure which those are, so each hook reports, and the first one counts.
import { fieldsOf, itemsOf } from "@ledger/findings";
import { parseJson, readIfReadable, replaceFile } from "@ledger/jsonl";
import { sha256 } from "../ids.js";
import type { Places } from "../places.js";
import type { SessionSignal } from "./signal.js";

/** Longer than an agent lets a hook run. */
const REMEMBERED_MS = 20_000;

/** Needs the ledger's lock. Undefined for what another hook has reported; one that repeats itself saw a second event. */
export async function takeOnce<T>(places: Places, signal: SessionSignal, hook: string, take: () => Promise<T>) {
  const { agent, sessionId, moment, promptDigest, subagentId, paths, failed, detail } = signal;
  const digest = sha256(JSON.stringify([agent, sessionId, moment, promptDigest, subagentId, paths, failed, detail]));
  const time = Date.parse(signal.time);
  const recent = readDeliveries(places).filter((known) => Math.abs(time - known.time) < REMEMBERED_MS);
  const same = recent.find((known) => known.digest === digest && !known.hooks.includes(hook));
  if (same) same.hooks.push(hook);
  else recent.push({ digest, time, hooks: [hook] });
  const taken = same ? undefined : await take();
  // Only now that the event is on disk, so that a hook that dies sooner leaves the event to the next.
  replaceFile(places.deliveries, JSON.stringify({ version: 1, recent }));
  return taken;
}

/** The recent events, each with the hooks that have reported it. */
function readDeliveries(places: Places) {
  const { version, recent } = fieldsOf(parseJson(readIfReadable(places.deliveries) ?? ""));
  return itemsOf(version === 1 && recent)
    .map(fieldsOf)
    .map(({ digest, time, hooks }) => ({ digest: String(digest), time: Number(time), hooks: itemsOf(hooks) }));
}
