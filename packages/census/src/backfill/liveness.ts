import fs from "node:fs";
import { join } from "node:path";
import { HarnError, isJsonObject } from "@ledger/findings";
import { parseJson, readIfPresent } from "@ledger/jsonl";
import { isCount, isText, isUuid } from "@ledger/ledger-schema";
import { isAbsent } from "@ledger/project";
import { timeOf } from "../history/time.js";
import type { Trace } from "../history/trace.js";

const HOUR_MS = 60 * 60 * 1000;
const DEFAULT_TTL_MS = 4 * HOUR_MS;

export type LivenessTest = (session: Pick<Trace, "uuid" | "labels" | "ended" | "lastOwnEvent" | "starts">) => boolean;

/** Tells the sessions that may still be running, and would write their own row. */
export function livenessTest(checkouts: string[], now: number): LivenessTest {
  const locks = [...new Set(checkouts)].flatMap(
    (root) => readLiveLock(join(root, ".orchestrator", "session.lock"), now) ?? [],
  );
  return ({ uuid, labels, ended, lastOwnEvent, starts }) => {
    const names = [uuid.toLowerCase(), ...labels];
    if (locks.some(({ holders, heartbeat }) => heartbeat > ended && holders.some((name) => names.includes(name))))
      return true;
    // A lock names one session, but several can run at once. One that has not ended gets the same time to show life.
    const hasEnded = Number.isFinite(ended) && !starts.some(({ time }) => time > ended);
    return !hasEnded && now - lastOwnEvent < DEFAULT_TTL_MS;
  };
}

function readLiveLock(path: string, now: number) {
  if (isAbsent(path)) return undefined;
  const lock = parseJson(readIfPresent(path)?.replace(/^\ufeff/, "") ?? "");
  // A lock that was released just now is as good as expired.
  const modified = fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (!isJsonObject(lock)) {
    if (now - modified >= DEFAULT_TTL_MS) return undefined;
    throw new HarnError("io_error", `${path} is recent but is not a JSON object, so which session is live is unknown`);
  }
  const heartbeat = [timeOf(lock.last_heartbeat), timeOf(lock.started_at)].find(Number.isFinite) ?? modified;
  if (now - heartbeat >= (isCount(lock.ttl_hours) ? lock.ttl_hours * HOUR_MS : DEFAULT_TTL_MS)) return undefined;
  // The holder's UUID in lower case where the lock gives one, and otherwise its label.
  const names = [lock.session_id, lock.raw_session_id, lock.semantic_session_id].filter(isText);
  const uuids = names.filter(isUuid).map((uuid) => uuid.toLowerCase());
  return { heartbeat, holders: uuids.length > 0 ? uuids : names };
}
