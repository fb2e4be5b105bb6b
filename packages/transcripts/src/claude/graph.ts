import { fieldsOf, itemsOf } from "@ledger/findings";
import type { Node } from "./node.js";

export interface Walk {
  /** From the leaf back. */
  nodes: Node[];
  end: "root" | "missing" | "cycle";
}

/** The parent links of one Claude Code transcript, followed as the vendor's reader follows them. */
export class Graph {
  /** Of several records with one uuid, the last counts. */
  readonly byUuid = new Map<string, Node>();
  /** A subagent's own file has nothing but its sidechain. */
  private readonly mainIsSidechain: boolean;

  constructor(public nodes: Node[]) {
    this.mainIsSidechain =
      nodes.every(({ isSidechain, role }) => isSidechain || !role) && nodes.some(({ role }) => role);
    this.reindex();
  }

  reindex(): void {
    this.byUuid.clear();
    for (const node of this.nodes) this.byUuid.set(node.uuid, node);
  }

  isMain(node: Node): boolean {
    return node.isSidechain === this.mainIsSidechain;
  }

  walk(from = this.nodes.findLast((node) => node.role && this.isMain(node))): Walk {
    const seen = new Set<Node>();
    for (let node = from; node; ) {
      seen.add(node);
      if (node.parent === null) break;
      node = this.byUuid.get(node.parent);
      if (!node || seen.has(node)) return { nodes: [...seen], end: node ? "cycle" : "missing" };
    }
    return { nodes: [...seen], end: "root" };
  }

  countMessages({ nodes }: Walk): number {
    return nodes.filter((node) => node.role && !node.isMeta && this.isMain(node)).length;
  }

  /** What resume sends: the walk, the other lines of its responses, their results, and what a compaction preserved. */
  liveSet(walk: Walk): Node[] {
    const live = new Set([...walk.nodes, ...this.preservedBy(walk).flatMap((uuid) => this.byUuid.get(uuid) ?? [])]);
    const responses = new Set<string | undefined>();
    for (const { responseId } of live) if (responseId !== undefined) responses.add(responseId);
    if (live.size === this.nodes.length) return [...this.nodes];
    const current = this.nodes.filter((node) => live.has(node) || (node.role && this.byUuid.get(node.uuid) === node));
    const calls = new Set<string | undefined>();
    for (const node of current) {
      if (node.role === "assistant" && responses.has(node.responseId) && this.isMain(node)) live.add(node);
      if (live.has(node)) for (const { kind, id } of node.blocks) if (kind === "call") calls.add(id);
    }
    return current.filter(
      (node) => live.has(node) || node.blocks.some(({ kind, id }) => kind === "result" && calls.has(id)),
    );
  }

  /** The uuids that the live compaction means to keep. Some may not be in the file. */
  preservedBy({ nodes }: Walk): string[] {
    const { preservedMessages, preservedSegment } = nodes.find(({ compaction }) => compaction)?.compaction ?? {};
    const { headUuid: head, tailUuid: tail } = fieldsOf(preservedSegment);
    if (preservedMessages || typeof head !== "string" || typeof tail !== "string")
      return itemsOf(fieldsOf(preservedMessages).uuids).map(String);
    const last = this.byUuid.get(tail);
    const back = last ? this.walk(last).nodes.map(({ uuid }) => uuid) : [];
    return back.includes(head) ? back.slice(0, back.indexOf(head) + 1) : [head, tail];
  }
}
