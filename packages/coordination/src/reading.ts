import type { Progress } from "@ledger/jsonl";
import type { Places } from "./places.js";
import type { Projection } from "./projection.js";
import type { Event } from "./zod.js";

export interface Diagnostic {
  code: string;
  /** Where the first row that cannot be trusted starts. */
  byte_offset: number;
  line: number;
  message: string;
}

export interface ReadOptions {
  /** Sees each row of the valid part. */
  onEvent?: (event: Event) => void;
  onProgress?: ((progress: Progress) => void) | undefined;
}

/** A ledger as it was found, whichever tool wrote it. */
export interface Reading {
  places: Places;
  authority: "harn" | "harnery";
  path: string;
  state: "closed" | "candidate" | "repairable" | "active" | "invalid";
  /** Why it is not active. */
  reason: string | null;
  diagnostic: Diagnostic | null;
  /** Of the valid part. */
  projection: Projection;
  events: number;
  /** Harnery's. One that harn has not been tested on is read as far as it goes, and gets no cache. */
  schema: { digest: string; tested: boolean } | null;
  /** What the ledger calls a native session id; undefined when its key is missing. */
  sessionHash(adapter: string, nativeId: string): string | undefined;
  /** Further keys for `status`. */
  extras: object;
}

/** Ends a pass over the rows. */
export class Fault {
  readonly diagnostic: Diagnostic;

  constructor(code: string, byteOffset: number, line: number, message: string) {
    this.diagnostic = { code, byte_offset: byteOffset, line, message };
  }
}

export async function faultIn(pass: () => Promise<void>): Promise<Diagnostic | null> {
  try {
    await pass();
    return null;
  } catch (error) {
    if (error instanceof Fault) return error.diagnostic;
    throw error;
  }
}

export const INTEGRITY_FAILURE = "ledger_integrity_failure";
