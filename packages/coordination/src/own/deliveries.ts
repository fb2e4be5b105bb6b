// An agent sends each event to every hook of ours that it has loaded: the project's, the user's, and in Cursor those of
// Claude Code too. Its settings cannot tell for sure which those are, so each hook reports, and the first one counts.
import { fieldsOf, itemsOf } from "@ledger/findings";
import { parseJson, readIfReadable, replaceFile } from "@ledger/jsonl";
import { sha256 } from "../ids.js";
import type { Places } from "../places.js";
import type { SessionSignal } from "./signal.js";

interface Delivery {
  digest: string;
  time: number;
  /** The hooks that have reported it. */
  hooks: unknown[];
}

export interface Arrival {
  /** Another hook has reported this very event. */
  isRepeat: boolean;
  /** Call it once the event is on disk, so that a hook that dies sooner leaves the event to the next. */
  note(): void;
}

/** Longer than an agent lets a hook run. */
const REMEMBERED_MS = 20_000;

/** Needs the ledger's lock. A hook that reports the same thing again has seen a second event. */
export function arrivalOf(places: Places, signal: SessionSignal, hook: string): Arrival {
  const { agent, sessionId, moment, promptDigest, subagentId, paths, failed, detail } = signal;
  const digest = sha256(JSON.stringify([agent, sessionId, moment, promptDigest, subagentId, paths, failed, detail]));
  const time = Date.parse(signal.time);
  const recent = readDeliveries(places).filter((known) => Math.abs(time - known.time) < REMEMBERED_MS);
  const same = recent.find((known) => known.digest === digest && !known.hooks.includes(hook));
  if (same) same.hooks.push(hook);
  else recent.push({ digest, time, hooks: [hook] });
  return {
    isRepeat: same !== undefined,
    note: () => replaceFile(places.deliveries, JSON.stringify({ version: 1, recent })),
  };
}

function readDeliveries(places: Places): Delivery[] {
  const { version, recent } = fieldsOf(parseJson(readIfReadable(places.deliveries) ?? ""));
  return itemsOf(version === 1 && recent)
    .map(fieldsOf)
    .map(({ digest, time, hooks }) => ({ digest: String(digest), time: Number(time), hooks: itemsOf(hooks) }));
}
