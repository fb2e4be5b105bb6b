import { PackedList } from "../engine/packed-list.js";

/** An id is about a sixth of the size of a finding. */
const LOOSE_IDS = 150_000;

/**
 * Finds repeated ids among millions. A `Map` of strings would take most of the memory of a whole repair,
 * so ids are packed, and only those whose hashes repeat are ever compared.
 */
export class IdCounter {
  private readonly ids = new PackedList<string>(LOOSE_IDS);
  private hashes = new Int32Array(1024);

  add(id: string): void {
    if (this.ids.length === this.hashes.length) {
      const full = this.hashes;
      this.hashes = new Int32Array(2 * full.length);
      this.hashes.set(full);
    }
    this.hashes[this.ids.length] = hashOf(id);
    this.ids.push(id);
  }

  /** Sorted by id. */
  duplicates(): { session_id: string; count: number }[] {
    const sorted = this.hashes.subarray(0, this.ids.length).sort();
    const suspects = new Set(sorted.filter((hash, index) => hash === sorted[index + 1]));
    const counts = new Map<string, number>();
    for (const id of suspects.size > 0 ? this.ids : [])
      if (suspects.has(hashOf(id))) counts.set(id, (counts.get(id) ?? 0) + 1);
    const repeats = [...counts].filter(([, count]) => count > 1).sort(([a], [b]) => (a < b ? -1 : 1));
    return repeats.map(([session_id, count]) => ({ session_id, count }));
  }
}

// FNV-1a.
function hashOf(id: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let index = 0; index < id.length; index++) hash = Math.imul(hash ^ id.charCodeAt(index), 0x01000193);
  return hash;
}
