// Searches the places of one session, and remembers what it saw until a file changes.
import fs from "node:fs";
import { explainSystemError, HarnError } from "@ledger/findings";
import { orNothing } from "@ledger/jsonl";
import type { CredentialFinder } from "@ledger/secrets";
import type { Chunks } from "../keep/pack.js";
import { stampOf } from "../keep/source.js";
import { blanked, type Sighting } from "./blank.js";
import type { Place } from "./place.js";

export interface Seen {
  /** By value, each with the first line that has it. */
  credentials: Map<string, Pick<Sighting, "kind" | "line"> & { count: number }>;
  signedThinking: number;
  /** Why it could not be read to its end. */
  fault?: string;
}

export class Search {
  private readonly seen = new Map<string, Seen>();
  private readonly empty = new Set<string>();

  constructor(
    private readonly finder: CredentialFinder,
    private readonly signal: AbortSignal | undefined,
    private readonly onBytes?: (count: number) => void,
  ) {}

  async in({ path, key, content }: Place): Promise<Seen> {
    const version = `${key} ${orNothing(() => stampOf(fs.statSync(path)))}`;
    const known = this.seen.get(version);
    if (known) return known;
    const seen: Seen = { credentials: new Map(), signedThinking: 0 };
    const note = ({ kind, value, line, isInSignedThinking }: Sighting) => {
      const tally = seen.credentials.get(value) ?? { kind, line, count: 0 };
      seen.credentials.set(value, { ...tally, count: tally.count + 1 });
      if (isInSignedThinking) seen.signedThinking++;
    };
    try {
      for await (const chunk of this.cleaned(content(), note)) this.onBytes?.(chunk.length);
    } catch (error) {
      this.signal?.throwIfAborted();
      const explained = explainSystemError(error, "read it");
      const isDamage = /^Z_/.test(String((error as NodeJS.ErrnoException).code));
      if (!(explained instanceof HarnError || isDamage)) throw error;
      seen.fault = (explained as Error).message;
    }
    this.seen.set(version, seen);
    return seen;
  }

  async *cleaned(content: Chunks, onSighting?: (sighting: Sighting) => void): AsyncGenerator<Buffer> {
    for await (const chunk of blanked(content, this.finder, onSighting, this.empty)) {
      this.signal?.throwIfAborted();
      yield chunk;
    }
  }
}
