// Finds every record whose parent is missing or wrong, in a number of passes that does not grow with the faults.
import { excerpt } from "@ledger/findings";
import type { DamagedLine } from "../inspector.js";
import type { Fault } from "./fault.js";
import type { Graph } from "./graph.js";
import { isMessage, type Node, responseOf } from "./node.js";
import { ParentFinder } from "./parent-finder.js";

type Break = "missing" | "root" | "loop" | "skip";

/** `requests` has, for each logged request, the one before it in the same process. */
export function linkFaults(
  graph: Graph,
  damage: readonly DamagedLine[],
  requests: ReadonlyMap<string, string>,
): Fault[] {
  const nodes = [...graph.byUuid.values()].filter((node) => graph.isMain(node));
  const breaks = new Map<Node, Break>();
  const firstMessage = nodes.findIndex(({ role }) => role);
  for (const [at, node] of nodes.entries()) {
    // With no message before it, the record starts the session, or an excerpt of one.
    if (at <= firstMessage || node.compaction) continue;
    if (graph.forgotten.has(node.parent) && node.order > (graph.kept?.boundary.order ?? 0)) breaks.set(node, "skip");
    else if (graph.moved.has(node)) continue;
    else if (node.parent === null) breaks.set(node, "root");
    else if (!graph.byUuid.has(node.parent)) breaks.set(node, "missing");
  }
  const nearest = graph.inherit<Node>((node, above) => (isMessage(node) ? node : above));
  for (const node of loopsIn(graph)) if (graph.isMain(node)) breaks.set(node, "loop");
  for (const node of skipsIn(graph, nodes, nearest)) if (!breaks.has(node)) breaks.set(node, "skip");
  if (breaks.size === 0) return [];

  const finder = new ParentFinder(graph, nodes, new Set(breaks.keys()), requests);
  const markers = damage.flatMap(({ line, hidesFreshStart }) => (hidesFreshStart ? line : []));
  return nodes.flatMap((node): Fault[] => {
    const kind = breaks.get(node);
    if (!kind) return [];
    const { parent, isGuess } = finder.startsAfresh(node)
      ? { parent: undefined, isGuess: false }
      : finder.claim(node, kind === "missing");
    const isBarred =
      parent && !parent.isFreshStart && markers.some((line) => parent.row.line <= line && line <= node.row.line);
    const linkTo =
      (uuid: string | null): Fault["mend"] =>
      (surgery, code) =>
        surgery.relink(node, uuid, code);
    const message = messageFor(kind, node);
    if (kind === "loop" && (!parent || isBarred)) return [{ code: "cycle", node, message, mend: linkTo(null) }];
    if (!parent || parent.uuid === node.parent || (kind === "skip" && (isGuess || !nearest.get(parent)))) return [];
    // The marker is about to be set aside, and without a mark here the next repair would link across it.
    if (isBarred)
      return [{ code: "bad_line", node, message, isSilent: true, mend: (surgery, code) => surgery.uproot(node, code) }];
    return [
      {
        code: kind === "loop" ? "cycle" : "chain_break",
        node,
        message: `${message}; ${isGuess ? "it may follow" : "it follows"} line ${parent.row.line}`,
        mend: linkTo(parent.uuid),
        parent,
        isBridgeable: kind === "missing" || kind === "loop",
        isGuess,
        onlyIfLost: kind === "skip" ? nearest.get(parent) : undefined,
        gone:
          kind === "missing"
            ? `the record ${excerpt(node.parent ?? "", 40)}, which came before line ${node.row.line}`
            : undefined,
      },
    ];
  });
}

function messageFor(kind: Break, node: Node): string {
  if (kind === "root") return "it has no parent, and no /clear or compaction comes before it";
  if (kind === "missing") return `its parent ${excerpt(node.parent ?? "", 40)} is not in the file`;
  if (kind === "skip") return "its parent is an older record, which leaves out the messages between";
  return node.parent === node.uuid ? "it is its own parent" : "its parent leads back into the chain";
}

/** Of each loop, the first record in the file: its parent cannot have come before it. */
function loopsIn(graph: Graph): Node[] {
  const culprits: Node[] = [];
  const metFrom = new Map<Node, Node>();
  for (const start of graph.byUuid.values()) {
    let node: Node | undefined = start;
    for (; node && !metFrom.has(node); node = graph.parentOf(node)) metFrom.set(node, start);
    if (!node || metFrom.get(node) !== start) continue;
    let first = node;
    for (let next = graph.parentOf(node); next && next !== node; next = graph.parentOf(next))
      if (next.order < first.order || graph.moved.has(first)) first = graph.moved.has(next) ? first : next;
    culprits.push(first);
  }
  return culprits;
}

/**
 * Records that hang from a message which was answered long before, while the message just before them is left without
 * a sequel. A rewind, a retried reply and parallel calls also give a message two children, and are told apart.
 */
function skipsIn(graph: Graph, nodes: Node[], nearest: ReadonlyMap<Node, Node | undefined>): Node[] {
  const above = (node: Node) => nearest.get(graph.parentOf(node) as Node);
  const messages = nodes.filter(isMessage);
  const firstChild = new Map<Node | undefined, Node>();
  const callers = new Map<string | undefined, Node>();
  for (const node of messages) {
    if (!firstChild.has(above(node))) firstChild.set(above(node), node);
    for (const { kind, id } of node.blocks) if (kind === "call") callers.set(id, node);
  }
  const callOf = ({ blocks }: Node) => callers.get(blocks.find(({ kind }) => kind === "result")?.id ?? "");
  /** A response and its results are one step, however their lines are linked. */
  const stepOf = (node: Node) => responseOf(callOf(node) ?? node);
  const continued = new Set<string>();
  for (const node of messages) {
    const parent = above(node);
    if (parent && stepOf(parent) !== stepOf(node)) continued.add(stepOf(parent));
  }

  return messages.flatMap((node, at) => {
    const [parent, before] = [above(node), messages[at - 1]];
    if (!parent || !before || parent === before || graph.moved.has(node)) return [];
    const rival = firstChild.get(parent);
    const call = callOf(node);
    if (call) return stepOf(parent) === stepOf(node) ? [] : node;
    if (!rival || rival === node || stepOf(parent) === stepOf(before) || parent.order > node.order) return [];
    if (stepOf(before) !== stepOf(node) && continued.has(stepOf(before))) return [];
    const isRewind = node.role === "user" && rival.role === "user" && !callOf(rival);
    const isRetry = rival.role === "assistant" && responseOf(rival) === responseOf(before);
    if (isRewind || (isRetry && node.role === "assistant" && stepOf(before) !== stepOf(node))) return [];
    // The wrong link may be that of a line of the client's own, just before the message.
    const top = graph.climb(node, (each) => (graph.parentOf(each)?.order ?? 0) < before.order);
    return !top || top.isMeta ? [] : top;
  });
}
