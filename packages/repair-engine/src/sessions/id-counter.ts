/**
 * Finds repeated ids among millions. A `Map` of strings would take most of the memory of a whole repair,
 * so each id is kept once as bytes, in an open-addressed table outside the JavaScript heap.
 */
export class IdCounter {
  private readonly repeats = new Map<string, number>();
  /** Each id's bytes, ended by 0xff. Offset 0 stays unused, to mark an empty slot. */
  private bytes = new Uint8Array(1 << 16);
  private used = 1;
  /** Pairs of hash and offset. */
  private slots = new Uint32Array(1 << 12);
  private distinct = 0;

  add(id: string): void {
    const start = this.used;
    const end = this.encode(id);
    const { bytes, slots } = this;
    let hash = 0x811c9dc5;
    for (let index = start; index < end; index++) hash = Math.imul(hash ^ (bytes[index] as number), 0x01000193);
    hash = (hash ^ (hash >>> 15)) >>> 0;

    let slot = firstSlot(slots, hash);
    for (; slots[slot + 1] !== 0; slot = nextSlot(slots, slot)) {
      if (slots[slot] !== hash || !this.matches(slots[slot + 1] as number, start, end)) continue;
      this.repeats.set(id, (this.repeats.get(id) ?? 1) + 1);
      return;
    }
    slots[slot] = hash;
    slots[slot + 1] = start;
    this.used = end;
    if (++this.distinct * 4 > slots.length) this.growTable();
  }

  /** Sorted by id. */
  duplicates(): { session_id: string; count: number }[] {
    const sorted = [...this.repeats].sort(([a], [b]) => (a < b ? -1 : 1));
    return sorted.map(([session_id, count]) => ({ session_id, count }));
  }

  // Not UTF-8, which would turn all lone surrogates into one character.
  private encode(id: string): number {
    let end = this.used;
    if (end + 3 * id.length >= this.bytes.length) {
      const larger = new Uint8Array(2 * (end + 3 * id.length));
      larger.set(this.bytes);
      this.bytes = larger;
    }
    const { bytes } = this;
    for (let index = 0; index < id.length; index++) {
      const unit = id.charCodeAt(index);
      if (unit >= 0x80) {
        bytes[end++] = 0x80 | (unit >> 14);
        bytes[end++] = (unit >> 7) & 0x7f;
      }
      bytes[end++] = unit & 0x7f;
    }
    bytes[end++] = 0xff;
    return end;
  }

  private matches(known: number, start: number, end: number): boolean {
    for (let index = start; index < end; index++) {
      if (this.bytes[index] !== this.bytes[known + index - start]) return false;
    }
    return true;
  }

  private growTable(): void {
    const old = this.slots;
    const slots = new Uint32Array(2 * old.length);
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = firstSlot(slots, old[from] as number);
      while (slots[slot + 1] !== 0) slot = nextSlot(slots, slot);
      slots[slot] = old[from] as number;
      slots[slot + 1] = old[from + 1] as number;
    }
    this.slots = slots;
  }
}

function firstSlot(slots: Uint32Array, hash: number): number {
  return (hash << 1) & (slots.length - 1);
}

function nextSlot(slots: Uint32Array, slot: number): number {
  return (slot + 2) & (slots.length - 1);
}
