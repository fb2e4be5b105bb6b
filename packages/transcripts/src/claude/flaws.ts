// What the rules about content have in common.
import { excerpt } from "@ledger/findings";
import { type Code, TRANSCRIPT_DEFECTS } from "../defects.js";
import type { Case, Remark } from "./case.js";
import { type Block, KIND_BITS, type Node } from "./node.js";
import type { Habit, Release } from "./release.js";
import type { Resumed } from "./resume.js";

export interface Flaw extends Remark {
  /** Whether a release takes it out of the request by itself. */
  isMendedBy(release: Release): boolean;
  isUnfixed?: boolean;
}

export interface Content extends Case {
  /** With its links mended. */
  resumed: Resumed;
  /** The defect that the session's last, failed request names. */
  rejectedFor: Code | undefined;
  rejection: Node | undefined;
  /** The uuids that a compaction or a `last-prompt` names. */
  named: ReadonlySet<string | undefined>;
  /** The blocks that an earlier rule would drop. */
  claimed: Set<Block>;
  report(flaw: Flaw): void;
  gone: string[];
}

export type Found = [Node, Block];

export function blocksIn(nodes: Node[], ...kinds: Block["kind"][]): Found[] {
  const found: Found[] = [];
  const wanted = kinds.reduce((bits, kind) => bits | KIND_BITS[kind], 0);
  for (const node of nodes) {
    if ((node.kinds & wanted) === 0) continue;
    for (const block of node.blocks) if (kinds.includes(block.kind)) found.push([node, block]);
  }
  return found;
}

export function idsOf(found: Found[]): Set<string | undefined> {
  return new Set(found.map(([, { id }]) => id));
}

export function named({ id }: Block): string {
  return excerpt(id ?? "without an id", 60);
}

export function since(habit: Habit): Flaw["isMendedBy"] {
  return (release) => release[habit];
}

export function reportAndDrop(flaw: Flaw, found: Found[], { optIn, report, surgery, named, claimed }: Content): void {
  if (found.every(([, block]) => claimed.has(block))) return;
  for (const [, block] of found) claimed.add(block);
  const isWanted = TRANSCRIPT_DEFECTS[flaw.code].fix === "safe" || optIn.includes(flaw.code);
  report({ ...flaw, isUnfixed: !isWanted });
  if (isWanted) for (const [node, block] of found) surgery.dropBlock(node, block, flaw.code, named.has(node.uuid));
}
