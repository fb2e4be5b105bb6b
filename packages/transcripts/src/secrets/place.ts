import type { Chunks } from "../keep/pack.js";

/** One file that is searched. */
export interface Place {
  path: string;
  /** Tells it from another part of the same file. */
  key: string;
  kind: "transcript" | "backup" | "keep" | "history";
  /** What it holds, unpacked. */
  content(): Chunks;
}

/** Places that must change together. */
export interface Group {
  places: Place[];
  /** Replaces the content of these with what `clean` makes of it. */
  blank(dirty: Place[], clean: (content: Chunks) => AsyncIterable<Buffer>): Promise<void>;
}

export function unreadable(path: string, kind: Place["kind"], error: unknown): Group {
  const content = () => {
    throw error;
  };
  return { places: [{ path, key: path, kind, content }], blank: () => Promise.reject(error) };
}
