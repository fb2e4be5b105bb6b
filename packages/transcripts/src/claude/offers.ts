// The changes of links that only the user can decide on.
import { plural } from "@ledger/findings";
import type { Issue } from "../inspector.js";
import { type Comparison, rivalBranches } from "./branches.js";
import type { Case } from "./case.js";
import type { Fault } from "./fault.js";
import { gained, rehearse } from "./rehearsal.js";
import type { Resumed } from "./resume.js";

export interface Offer {
  fault: Fault;
  issue: Issue;
  /** Resume then loads another branch in place of the present one. */
  isSwitch?: boolean;
}

/** `mended` is what the `certain` changes give. */
export function guessOffers(examined: Case, certain: Fault[], mended: Resumed, guesses: Fault[]): Offer[] {
  if (guesses.length === 0) return [];
  const faults = guesses.map((guess): Fault => ({ ...guess, code: "uncertain_link" }));
  const gain = gained(mended, rehearse(examined, [...certain, ...faults])).length;
  return faults.map((fault) => ({
    fault,
    issue: {
      code: fault.code,
      line: fault.node.row.line,
      message: fault.message + (gain > 0 ? `, which would give resume ${plural(gain, "message")} that it lacks` : ""),
      severity: gain > 0 ? undefined : "note",
    },
  }));
}

export function branchOffers(examined: Case, certain: Fault[], mended: Resumed): Offer[] {
  const isWanted = ({ size, ownMessages, isNewest }: Comparison) =>
    size > ownMessages.length || (isNewest && !mended.isChosen);
  for (const rival of rivalBranches(mended).filter(isWanted)) {
    const { first, last, tip, ownMessages } = rival;
    const strayed = strayedStartOf(rival);
    const fault: Fault = {
      code: "stale_branch",
      node: first,
      message: "",
      mend: (surgery, code) => (strayed ? surgery.relink(strayed, tip.uuid, code) : surgery.resumeAt(tip, code)),
    };
    const behind = gained(mended, rehearse(examined, [...certain, fault])).length;
    if (behind === 0 || !isWanted({ ...rival, size: behind })) continue;
    const [opening] = ownMessages;
    const isLater = !strayed && opening !== undefined && opening.order > last.order;
    // A client that still stood on the other branch afterwards was in another terminal.
    const isRewind =
      mended.isChosen ||
      (isLater && !examined.file.pointers.some(({ leaf, order }) => order > opening.order && leaf === tip.uuid));
    const other = `${behind > ownMessages.length ? "a longer" : "a newer"} one that starts here`;
    const message = `resume loads a branch of ${plural(mended.sent.length, "message")}, and leaves ${behind} behind on ${other}${isRewind ? ", as after a rewind" : ""}`;
    const issue: Issue = { code: fault.code, line: first.row.line, message, severity: isRewind ? "note" : undefined };
    return [{ fault, issue, isSwitch: !strayed }];
  }
  return [];
}

/** Where the loaded branch starts, if it came after the other had ended and began with nothing that the user typed. */
function strayedStartOf({ own, last, fork }: Comparison) {
  const [start] = own;
  const opening = own.find(({ role, isSynthetic }) => role && !isSynthetic);
  return fork && start && opening && !opening.isPrompt && start.order > last.order ? start : undefined;
}
