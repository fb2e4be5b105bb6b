// The refused request that a session ends on.
import { isLasting, isReset } from "../client-errors.js";
import type { Code } from "../defects.js";
import type { Rejection } from "../stuck/content.js";
import type { Case } from "./case.js";
import { markFor, type Node } from "./node.js";
import type { Habit } from "./release.js";
import type { Resumed } from "./resume.js";

/** With which habit a release gets past each kind of attachment. */
const HABITS: Partial<Record<Code, Habit>> = {
  bad_image: "survivesBadImages",
  media_mislabelled: "survivesBadImages",
  image_rejected: "survivesLargeImages",
  pdf_rejected: "survivesBadPdfs",
};

function isAnswer({ role, error, isSynthetic }: Node): boolean {
  return role === "assistant" && error === undefined && !isSynthetic;
}

/** The latest failure since the latest answer, unless a repair has since removed its cause. */
export function failureIn({ chain }: Resumed): { refusal?: Node; reset?: Node } {
  let reset: Node | undefined;
  for (const node of chain) {
    if (node.error === "" || isAnswer(node)) break;
    if (node.error && isLasting(node.error, node.isInvalid)) return { refusal: node };
    if (node.error && isReset(node.error)) reset ??= node;
  }
  return { reset };
}

export function rejectionOf({ row, error = "" }: Node, { live }: Resumed, { release, failed }: Case): Rejection {
  const sent = live.filter((node) => node.role && node.error === undefined);
  return {
    line: row.line,
    text: error,
    live: sent.map((node) => node.row.start),
    accepted: sent.findLastIndex(isAnswer) + 1,
    isOutgrown(code) {
      const habit = HABITS[code];
      return habit !== undefined && failed.isOutdated && release[habit];
    },
    clear: (code) => [{ code, row, fix: [{ op: "set", path: ["harn"], value: markFor("cleared") }] }],
  };
}
