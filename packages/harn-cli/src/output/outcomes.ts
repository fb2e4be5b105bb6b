import { relative } from "node:path";
import { type Outcome, plural } from "@ledger/findings";
import type { Segment, Style, Terminal } from "./terminal.js";

export type Direction = "repair" | "undo";

const STATES: Record<Outcome["status"], [Style, Record<Direction, string>]> = {
  unchanged: ["faint", { repair: "no change", undo: "no change" }],
  previewed: ["warn", { repair: "to do", undo: "to undo" }],
  applied: ["ok", { repair: "done", undo: "undone" }],
  refused: ["alert", { repair: "refused", undo: "refused" }],
  rolled_back: ["alert", { repair: "not kept", undo: "not kept" }],
};

/** What a step does, what it costs, and what became of it. */
export function printOutcome(terminal: Terminal, outcome: Outcome, direction: Direction): void {
  const { status, step, reason, backup } = outcome;
  const [style, labels] = STATES[status];
  const isChange = direction === "repair" && (status === "previewed" || status === "applied");
  terminal.field([style, labels[direction]], step.summary);
  if (isChange) {
    terminal.field("fixes", step.fixes.join(", "));
    for (const loss of step.loses.length > 0 ? step.loses : ["nothing"]) terminal.field("loses", loss);
    terminal.field("undo", step.isUndoable ? "it can be undone" : "it cannot be undone");
  }
  if (step.remaining.length > 0) terminal.field("leaves", step.remaining.join(", "));
  if (status === "rolled_back") terminal.field("because", "the result failed verification, so all is as it was");
  if (status === "previewed" && step.blockedBy) terminal.field(["alert", "blocked"], step.blockedBy);
  else if (reason) terminal.field("because", reason);
  if (backup) terminal.field("backup", backup);
}

/** A path as seen from the project, when it lies inside. */
export function placeIn(root: string, path: string): string {
  const steps = relative(root, path);
  return steps.startsWith("../") ? path : steps;
}

export interface FollowUp {
  /** The command that applies what was previewed, and the one that takes back what was applied. */
  apply: string | undefined;
  undo?: string | undefined;
  next?: readonly string[];
}

/** How every preview and every apply ends. */
export function printFollowUp(
  terminal: Terminal,
  outcomes: readonly Outcome[],
  { apply, undo, next = [] }: FollowUp,
): void {
  const previews = outcomes.filter(({ status }) => status === "previewed");
  const applied = outcomes.filter(({ status }) => status === "applied");
  if (previews.length > 0) terminal.line("This was a preview. Nothing was written.");
  const failed = outcomes.filter(({ status }) => status === "refused" || status === "rolled_back").length;
  const verdict: Segment =
    failed > 0 ? ["warn", `Done in part: ${plural(failed, "step")} not made.`] : ["ok", "Verified."];
  if (applied.length > 0) terminal.line(verdict, undo ? ` To undo: ${undo}` : "");
  terminal.next([...(apply && previews.length > 0 ? [apply] : []), ...new Set(next)]);
}
