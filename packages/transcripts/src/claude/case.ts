import type { DamagedLine } from "../inspector.js";
import type { Records } from "./node.js";
import type { Release } from "./release.js";
import type { Resumed } from "./resume.js";
import type { Surgery } from "./surgery.js";

/** One transcript under examination. */
export interface Case {
  /** With the records that harn recovered from damaged lines. */
  file: Records;
  damage: readonly DamagedLine[];
  /** For each logged request, the one before it in the same process. */
  requests: ReadonlyMap<string, string>;
  release: Release;
  /** What the client makes of the file as it is. */
  now: Resumed;
  surgery: Surgery;
  optIn: readonly string[];
}
