import type { Area } from "./protected.js";

export type Ground =
  | { kind: "change"; area: Area; path: string; action: "write" | "remove" }
  /** `command` is the one that would be applied, without "harn". */
  | { kind: "apply"; command: string }
  | { kind: "unreadable"; why: string };

/** Thrown at the first thing that decides a denial, since nothing later can undo it. */
export class Objection {
  constructor(readonly ground: Ground) {}
}
