import { basename } from "node:path";
import { Objection } from "../objection.js";
import { isKnown } from "../unknown.js";
import type { Call } from "./call.js";

export const REPAIR_SCRIPT = "repair-invalid-sessions.mjs";

const HARN = /^(?:harn(?:\.cjs|@.*)?|npm|pnpm|yarn)$/;

/** Objects to a repair, restore or backfill that would be applied, whatever runtime or launcher starts it. */
export function objectToApply({ program, args }: Call): void {
  const words = [program, ...args];
  const isPreview = words.includes("--dry-run");
  const appliesAfter = (at: number) => words.some((word, later) => later > at && /^--apply(=|$)/.test(word));
  for (const [at, word] of words.entries()) {
    // An absolute script passes only in the one sanctioned form, so not even with --dry-run.
    if (basename(word) === REPAIR_SCRIPT && appliesAfter(at) && (!isPreview || word.startsWith("/")))
      throw new Objection({ kind: "apply", what: "repair" });
    const verb = words[at + 1] ?? "";
    if (
      word !== "sessions" ||
      !/^(repair|restore|backfill)$/.test(verb) ||
      isPreview ||
      words.includes("--help") ||
      !appliesAfter(at)
    )
      continue;
    const launchers = words.slice(0, at).map((earlier) => basename(earlier));
    if (launchers.some((name) => HARN.test(name) || !isKnown(name)) && !launchers.includes("explain"))
      throw new Objection({ kind: "apply", what: verb });
  }
}
