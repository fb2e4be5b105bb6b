// What Pi loads of a session: the path from the last entry to a root, and of that what the latest compaction leaves.
import type { Entry } from "./entry.js";

export interface Resumed {
  /** Oldest first. */
  path: Entry[];
  sent: Entry[];
  /** Pi follows a loop for ever. */
  hangs: boolean;
}

export function resume(entries: readonly Entry[], isLinear: boolean): Resumed {
  const { path, hangs } = isLinear ? { path: [...entries], hangs: false } : pathOf(entries);
  const at = path.findLastIndex(({ role }) => role === "compaction");
  const compaction = path[at];
  const kept = compaction ? firstKeptIn(path, compaction) : 0;
  const rest = path.slice(kept < 0 ? at : Math.min(kept, Math.max(at, 0)));
  const sent = rest.filter(({ role, weight }) => weight > 0 && role !== "compaction");
  return { path, sent: compaction ? [compaction, ...sent] : sent, hangs };
}

export function firstKeptIn(path: readonly Entry[], { keeps }: Entry): number {
  // Version 1 counts the header too.
  return typeof keeps === "number" ? keeps - 1 : path.findIndex(({ id }) => id !== undefined && id === keeps);
}

function pathOf(entries: readonly Entry[]): Omit<Resumed, "sent"> {
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const path = new Set<Entry>();
  let entry = entries.at(-1);
  while (entry && !path.has(entry)) {
    path.add(entry);
    entry = entry.parent === undefined ? undefined : byId.get(entry.parent);
  }
  return { path: [...path].reverse(), hangs: entry !== undefined };
}

export function weightOf(entries: readonly Entry[]): number {
  return entries.reduce((sum, { weight }) => sum + weight, 0);
}
