/**
 * Finds repeated ids among millions. A `Map` of strings would take most of the memory of a whole repair,
 * so ids are packed outside the JavaScript heap, and only those whose hashes repeat are ever compared.
 */
export class IdCounter {
  private readonly batches: { json: Buffer; hashes: Int32Array }[] = [];
  private pending: string[] = [];

  add(id: string): void {
    if (this.pending.push(id) === BATCH) this.pack();
  }

  /** Sorted by id. Call it once, after the last `add`. */
  duplicates(): { session_id: string; count: number }[] {
    this.pack();
    const suspects = this.repeatedHashes();
    const isSuspect = (hash: number | undefined) => suspects.has(hash as number);
    const counts = new Map<string, number>();
    for (const { json, hashes } of suspects.size > 0 ? this.batches : []) {
      const ids: string[] = hashes.some(isSuspect) ? JSON.parse(json.toString()) : [];
      ids.forEach((id, index) => {
        if (isSuspect(hashes[index])) counts.set(id, (counts.get(id) ?? 0) + 1);
      });
    }
    const repeats = [...counts].filter(([, count]) => count > 1).sort(([a], [b]) => (a < b ? -1 : 1));
    return repeats.map(([session_id, count]) => ({ session_id, count }));
  }

  private pack(): void {
    const ids = this.pending;
    const hashes = new Int32Array(ids.length);
    for (let index = 0; index < ids.length; index++) hashes[index] = hashOf(ids[index] as string);
    this.batches.push({ json: Buffer.from(JSON.stringify(ids)), hashes });
    this.pending = [];
  }

  private repeatedHashes(): Set<number> {
    const all = new Int32Array(this.batches.reduce((total, { hashes }) => total + hashes.length, 0));
    this.batches.forEach(({ hashes }, index) => {
      all.set(hashes, index * BATCH);
    });
    all.sort();
    const repeated = new Set<number>();
    for (let index = 1; index < all.length; index++)
      if (all[index] === all[index - 1]) repeated.add(all[index] as number);
    return repeated;
  }
}

const BATCH = 1024;

// FNV-1a.
function hashOf(id: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let index = 0; index < id.length; index++) hash = Math.imul(hash ^ id.charCodeAt(index), 0x01000193);
  return hash;
}
