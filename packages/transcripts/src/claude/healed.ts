import type { Severity } from "@ledger/findings";
import type { Code } from "../defects.js";

/** From which version Claude Code's changelog handles a defect: wholly (a note), or in part (a warning). */
const HEALED: Partial<Record<Code | "self_parent", [version: string, severity: Severity][]>> = {
  torn_tail: [["2.1.121", "note"]],
  bad_line: [["2.1.121", "note"]],
  cycle: [["2.1.30", "warn"]],
  self_parent: [
    ["2.1.108", "note"],
    ["2.1.30", "warn"],
  ],
  unanswered_call: [["2.1.86", "warn"]],
  lone_surrogate: [["2.1.132", "warn"]],
  bad_image: [["2.1.157", "note"]],
  thinking_rejected: [["2.1.152", "warn"]],
};

function isAtLeast(version: string, least: string): boolean {
  const [own, wanted] = [version, least].map((text) => text.split(".").map((part) => Number.parseInt(part, 10)));
  return (wanted?.map((part, at) => (own?.[at] ?? 0) - part).find((difference) => difference !== 0) ?? 0) >= 0;
}

/** Undefined where the version that wrote the file does not handle the defect. */
export function severityIn(version: string | undefined, code: keyof typeof HEALED): Severity | undefined {
  return version === undefined ? undefined : HEALED[code]?.find(([least]) => isAtLeast(version, least))?.[1];
}
