// The parts of a conversation that are in the file, but not on the branch that resume loads.
import { isMessage, type Node } from "./node.js";
import type { Resumed } from "./resume.js";

export interface Branch {
  /** Its first message, its last message and its last record. */
  first: Node;
  last: Node;
  tip: Node;
  /** The loaded record that it hangs from. A compaction or a broken link leaves it without one. */
  fork: Node | undefined;
  /** In messages. */
  size: number;
}

export interface Comparison extends Branch {
  /** The loaded branch's records since the two parted, oldest first, and its messages among them. */
  own: Node[];
  ownMessages: Node[];
  /** It holds the last message of the file. */
  isNewest: boolean;
}

/** The longest and the newest, unless the user has already decided against them. */
export function rivalBranches({ graph, chain, live }: Resumed): Comparison[] {
  if (live.length === graph.byUuid.size) return [];
  const loaded = new Set(live);
  const [root] = live;
  const counts = (node: Node) => isMessage(node) && graph.isMain(node);
  const lines = graph.inherit<Partial<Branch> & { start: Node }>((node, above) => {
    if (loaded.has(node)) return undefined;
    const line = above ?? { start: node, fork: graph.parentOf(node) };
    return counts(node) ? { ...line, first: line.first ?? node, last: node, size: (line.size ?? 0) + 1 } : line;
  });
  const decided = live.findLast(({ isChoice }) => isChoice)?.order ?? -1;
  const branches = new Map<Node, Branch>();
  let newest: Node | undefined;
  for (const tip of graph.byUuid.values()) {
    if (counts(tip)) newest = tip;
    const { first, last, size, fork, start } = lines.get(tip) ?? {};
    if (!first || !last || !size || !start || last.order < decided || !graph.isMain(tip) || tip.isProgress) continue;
    // Otherwise it is what a compaction or a /clear left behind.
    if ((fork && loaded.has(fork)) || start.order > (root?.order ?? 0))
      branches.set(last, { first, last, tip, fork, size });
  }
  const longest = [...branches.values()].reduce<Branch | undefined>(
    (most, branch) => (branch.size >= (most?.size ?? 0) ? branch : most),
    undefined,
  );
  const oldestFirst = [...chain].reverse();
  return [...new Set([longest, newest && branches.get(newest)])].flatMap((branch) => {
    if (!branch) return [];
    const parting = graph.climb(branch.fork, (node) => chain.has(node));
    const own = parting
      ? oldestFirst.slice(oldestFirst.indexOf(parting) + 1)
      : oldestFirst.filter(({ order }) => order > branch.first.order);
    return { ...branch, own, ownMessages: own.filter(isMessage), isNewest: branch.last === newest };
  });
}
