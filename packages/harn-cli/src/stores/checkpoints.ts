import fs from "node:fs";
import { join } from "node:path";
import { CHECKPOINT_DEFECTS, type CheckpointCheck, checkCheckpoints } from "@ledger/checkpoints";
import { plural, shellCommand } from "@ledger/findings";
import { checkpointCommand } from "../commands/checkpoints.js";
import { writeDemoCheckpoints } from "../demo/checkpoints.js";
import type { Store } from "./store.js";

export const checkpointsStore: Store = {
  kind: "checkpoints",
  defects: { Checkpoints: CHECKPOINT_DEFECTS },
  pathIn: (root) => root,
  previewOf: () => "harn checkpoints repair",
  async examine(repoRoot, options) {
    const isRepository = [".git", "objects/pack"].some((name) => fs.existsSync(join(repoRoot, name)));
    const check =
      isRepository && !options.sharesRefs
        ? await checkCheckpoints({ ...options, repoRoot, withList: options.forPage })
        : undefined;
    if (!check || (check.counts.checkpoints === 0 && check.findings.length === 0)) return undefined;
    const { path, findings, counts } = check;
    return {
      path,
      findings,
      summary: summaryOf(check),
      next: nextAfter(check, repoRoot),
      isUnchecked: counts.unchecked > 0,
      checkpoints: check.list,
    };
  },
  async buildDemo(root, env) {
    const review = writeDemoCheckpoints(root, env);
    return review
      ? [
          ["checkpoints", "explain", review],
          ["checkpoints", "repair", "--apply"],
        ]
      : [];
  },
};

export function summaryOf({ counts }: CheckpointCheck): string {
  const { checkpoints, links, contributed, not_contributed: not, unknown, unchecked } = counts;
  const verdicts = `${contributed} contributed, ${not} did not${unknown > 0 ? `, ${unknown} undecided` : ""}`;
  return `${plural(checkpoints, "checkpoint")}${unchecked > 0 ? ` (${unchecked} unchecked)` : ""}, ${plural(links, "link")}: ${verdicts}`;
}

export function nextAfter({ findings, fetch }: CheckpointCheck, root: string | undefined): string[] {
  const leaks = findings.filter(({ code }) => code === "leaked_link" || code === "review_as_author");
  const [worst] = leaks.toSorted((a, b) => b.checkpoints.length - a.checkpoints.length);
  const preview = checkpointCommand(root, "repair");
  const manual = findings.find(({ severity, code }) => severity !== "note" && code !== "dangling_trailer");
  return [
    ...(fetch ? [root === undefined ? fetch : fetch.replace("git", () => shellCommand("git", "-C", root))] : []),
    ...(worst?.subject
      ? [checkpointCommand(root, "explain", worst.subject)]
      : manual
        ? [`harn explain ${manual.code}`]
        : []),
    ...(leaks.some(({ fix }) => fix === "safe") ? [preview, `${preview} --apply`] : []),
  ];
}
