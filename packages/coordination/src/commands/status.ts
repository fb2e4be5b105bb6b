import { type Finding, plural } from "@ledger/findings";
import { foreignLockOn } from "@ledger/jsonl";
import { requireDirectory } from "@ledger/project";
import { cachePath, isCacheOf, readCache } from "../cache.js";
import { COORDINATION_DEFECTS } from "../defects.js";
import { nextFor, type Options, readLedger } from "../ledger.js";
import { readSpool, unreadableInSpool } from "../own/spool.js";
import { findPlaces, placesIn } from "../places.js";
import { stoppedTest } from "../processes.js";
import { INTEGRITY_FAILURE, type Reading } from "../reading.js";
import { caveatOf } from "./agents.js";

type Code = keyof typeof COORDINATION_DEFECTS;

export interface LedgerStatus
  extends Pick<Reading, "state" | "reason" | "diagnostic" | "authority" | "path" | "events" | "schema"> {
  /** Null unless the ledger is active. */
  live_sessions: number | null;
  spooled: number;
  summary: string;
  findings: Finding[];
  next: string[];
}

/** Verifies the whole ledger. Writes nothing. */
export async function ledgerStatus(options: Options): Promise<LedgerStatus> {
  requireDirectory(options.repoRoot ?? options.cwd);
  const reading = await readLedger(findPlaces(options) ?? placesIn(options.repoRoot ?? options.cwd), options);
  const { state, reason, diagnostic, authority, path, events, schema, extras, projection, places } = reading;
  const isStopped = stoppedTest();
  const live = state === "active" ? projection.current("live").filter((each) => !isStopped(each)).length : null;
  const spooled = readSpool(places).length;
  const summary = [
    live === null
      ? `${reason === INTEGRITY_FAILURE ? "damaged" : `${state} (${reason})`} after ${plural(events, "valid event")}`
      : `${plural(events, "event")}, ${plural(live, "live session")}`,
    spooled > 0 && `${spooled} waiting in the spool`,
    authority === "harnery" && "in Harnery's own ledger",
  ];
  return {
    ...{ state, reason, diagnostic, authority, path, events, schema, live_sessions: live, spooled },
    summary: summary.filter(Boolean).join(", "),
    ...extras,
    findings: findingsOf(reading),
    next: nextFor(reading),
  };
}

/** It may well be sound, in a format that is newer than this harn. */
export function isUnchecked({ reason, schema }: Pick<Reading, "reason" | "schema">): boolean {
  return reason === "epoch_schema_unknown" || reason === "segments_unsupported" || schema?.tested === false;
}

function findingsOf(reading: Reading): Finding[] {
  const { state, reason, diagnostic, path, places, projection, authority, extras } = reading;
  const finding = (code: Code, message: string, details: Partial<Finding> = {}): Finding => {
    const { severity, fix } = COORDINATION_DEFECTS[code];
    return { code, severity, path, message, fix, ...details };
  };
  const caveat = caveatOf(reading);
  if (state === "closed") return [];
  if (state !== "active" && isUnchecked(reading))
    return [finding("ledger_schema_untested", `unchecked, because harn cannot read this ledger's format (${reason})`)];
  const findings = caveat ? [finding("ledger_schema_untested", caveat)] : [];
  for (const file of unreadableInSpool(places))
    findings.push(finding("spool_unreadable", `${file} is not a spooled event`, { path: file }));
  const lock = authority === "harn" ? foreignLockOn(places.epoch) : undefined;
  if (lock) findings.push(finding("ledger_locked", lock));
  if (state !== "active") {
    const cause = diagnostic
      ? `${diagnostic.code} at byte ${diagnostic.byte_offset}: ${diagnostic.message}`
      : `it is ${state}`;
    const details: Partial<Finding> = { line: diagnostic?.line };
    if (authority === "harnery") details.fix = "none";
    if (reason === "recovery_interrupted") details.fix = "opt-in";
    if (reason === INTEGRITY_FAILURE) return [finding(INTEGRITY_FAILURE, cause, details), ...findings];
    return [...findings, finding("ledger_unavailable", `${cause} (${reason})`, details)];
  }
  const torn = "torn_bytes" in extras ? Number(extras.torn_bytes) : 0;
  if (torn > 0) findings.push(finding("ledger_torn_write", `the last ${plural(torn, "byte")} are an unfinished write`));
  // Harnery writes its cache files only when it first needs them.
  for (const generation of authority === "harn" ? projection.current("live") : []) {
    const { owner, name } = generation;
    if (!isCacheOf(readCache(places, owner), generation))
      findings.push(
        finding("cache_missing", `${name} has no cache file`, { path: cachePath(places, owner), subject: owner }),
      );
  }
  return findings;
}
