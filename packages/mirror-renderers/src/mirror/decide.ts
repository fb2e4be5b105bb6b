import { type Masker, REDACTED } from "./mask.js";
import type { ExistingNote, Origin } from "./seal.js";

/** The note that a record gives today, without its seal. */
export interface FreshNote {
  text: string;
  origin: Origin;
  /** As it would be with no secret masked. */
  unmasked(): string;
}

export type Decision =
  | { action: "created" | "updated"; text: string }
  | { action: "skipped-noop" | "skipped-handwritten"; reason?: string; holds_secret?: true };

export interface Policy {
  force: boolean;
  masker: Masker;
}

/** What to do about the file in a note's place. Only a note that is known to be untouched is ever replaced unasked. */
export function decide(existing: ExistingNote | undefined, fresh: FreshNote, { force, masker }: Policy): Decision {
  if (!existing) return { action: "created", text: fresh.text };
  const { state, text } = existing;
  const leave = (reason: string): Decision => ({
    action: "skipped-handwritten",
    reason,
    ...(masker.text(text) !== text && { holds_secret: true }),
  });
  if (state === "handwritten") return leave("not-generated");
  if (state === "edited") return leave("edited");
  const update: Decision = { action: "updated", text: fresh.text };
  const matches = (ours: string) => text === ours || (state === "unsealed" && isAlike(text, ours));
  if (matches(fresh.text)) return force ? update : { action: "skipped-noop" };
  if (state === "unsealed") return force || matches(fresh.unmasked()) ? update : leave("no-body-hash");

  // An earlier run knew a secret that this one may not. Rendering the same record again would bring it back.
  if (!force && existing.origin?.record === fresh.origin.record && text.includes(REDACTED)) {
    const masked = masker.text(text);
    return masked === text ? { action: "skipped-noop" } : { action: "updated", text: masked };
  }
  return update;
}

/** The other tool leaves a spare blank line under an empty table. */
export function isAlike(theirs: string, ours: string): boolean {
  return theirs.replace(/\n{3,}/g, "\n\n") === ours.replace(/\n{3,}/g, "\n\n");
}
