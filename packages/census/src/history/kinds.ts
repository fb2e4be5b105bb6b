/** What each known event counts as. Any other name, or none, is `activity`. */
const KINDS = {
  "turn.stopped": "turnStopped",
  // The older name of a turn stop. Newer writers use both.
  "session.stopped": "sessionStopped",
  "agent.stopped": "agentStopped",
  "wave.completed": "waveCompleted",
  "session.shape_resolved": "shapeResolved",
  "events.rotated": "rotated",
  // The rest is bookkeeping, which every session leaves, however idle.
  "session.started": "started",
  "session.ended": "ended",
  "session.lock.acquired": "lockAcquired",
  "session.backfill_completed": "backfilled",
  "session.lock.released": "bookkeeping",
  "session.lock.reconcile_attempted": "bookkeeping",
  "probes.completed": "bookkeeping",
  "wave.final_refused": "bookkeeping",
} as const;

export type EventKind = (typeof KINDS)[keyof typeof KINDS] | "activity";

// By length, since hashing the name of each of a million events would cost more than comparing it once or twice.
const BY_LENGTH: { name: string; kind: EventKind }[][] = [];
for (const [suffix, kind] of Object.entries(KINDS)) {
  const name = ["orchestrator", suffix].join(".");
  BY_LENGTH[name.length] = [...(BY_LENGTH[name.length] ?? []), { name, kind }];
}

export function kindOf(name: unknown): EventKind {
  const candidates = typeof name === "string" ? BY_LENGTH[name.length] : undefined;
  if (candidates) for (const known of candidates) if (known.name === name) return known.kind;
  return "activity";
}
