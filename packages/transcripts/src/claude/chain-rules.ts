import { excerpt } from "@ledger/findings";
import type { Code } from "../defects.js";
import type { DamagedLine } from "../inspector.js";
import type { Graph, Walk } from "./graph.js";
import type { Node } from "./node.js";
import type { Surgery } from "./surgery.js";

export interface Examination {
  graph: Graph;
  surgery: Surgery;
  report(code: Code, node: Node, message: string, details?: { isSelfParent?: boolean; isUnfixed?: boolean }): void;
  damage: readonly DamagedLine[];
  gone: string[];
}

/** Mends the links of the live chain until it ends at a deliberate root, and gives that walk. */
export function mendChain(examination: Examination, first: Walk): Walk {
  const { graph, surgery, report, damage, gone } = examination;
  for (let walk = first; ; walk = graph.walk()) {
    const last = walk.nodes.at(-1);
    if (!last) return walk;
    if (walk.end === "cycle")
      report("cycle", last, "its parent leads back into the chain", { isSelfParent: last.parent === last.uuid });
    if (renameDuplicates(walk, examination)) continue;
    // A compaction or a /clear is meant to leave the rest behind. Its marker may follow a line of the client's own.
    const isDeliberate = walk.nodes
      .slice(-3)
      .some(
        (node, at, first) =>
          node.isFreshStart && first.slice(at + 1).every(({ isPrompt, role }) => !isPrompt && role !== "assistant"),
      );
    if (walk.end === "root" || (walk.end === "missing" && isDeliberate)) return walk;

    const parent = isDeliberate ? undefined : nearestEarlier(last, walk, graph);
    const isBarred = damage.some(
      ({ line, hidesFreshStart }) =>
        hidesFreshStart && parent && !parent.isFreshStart && parent.row.line <= line && line <= last.row.line,
    );
    if (walk.end === "cycle") surgery.relink(last, (!isBarred && parent?.uuid) || null, "cycle");
    // The marker is about to be set aside, and without a root here the next repair would link across it.
    else if (isBarred) surgery.relink(last, null, "bad_line");
    // With no message before it, the file is an excerpt.
    else if (!parent || !graph.nodes.some((node) => node.role && node.order < last.order && graph.isMain(node)))
      return walk;
    else {
      const missing = excerpt(last.parent ?? "", 40);
      report(
        "chain_break",
        last,
        `its parent ${missing} is not in the file; the nearest earlier record is on line ${parent.row.line}`,
      );
      const loss = `the record ${missing}, `;
      if (!gone.some((known) => known.startsWith(loss))) gone.push(`${loss}which came before line ${last.row.line}`);
      surgery.relink(last, parent.uuid, "chain_break");
    }
  }
}

function renameDuplicates({ nodes }: Walk, { graph, surgery, report }: Examination): boolean {
  if (graph.byUuid.size === graph.nodes.length) return false;
  const firsts = new Map(graph.nodes.toReversed().map((node) => [node.uuid, node]));
  const twin = nodes.find((node) => firsts.get(node.uuid)?.parent !== node.parent);
  if (!twin) return false;
  report("duplicate_uuid", twin, `line ${firsts.get(twin.uuid)?.row.line} has the same uuid and another parent`);
  surgery.rename(twin, "duplicate_uuid");
  return true;
}

/** By place in the file, and never by time. One that leads back into the walk would close a loop. */
function nearestEarlier(broken: Node, walk: Walk, graph: Graph): Node | undefined {
  const onWalk = new Set(walk.nodes);
  return graph.nodes.findLast(
    (node) =>
      node.order < broken.order &&
      graph.isMain(node) &&
      graph.byUuid.get(node.uuid) === node &&
      !graph.walk(node).nodes.some((ancestor) => onWalk.has(ancestor)),
  );
}
