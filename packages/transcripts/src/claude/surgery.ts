import type { JsonObject, JsonPath } from "@ledger/findings";
import type { FileProblem, Fix } from "@ledger/repair-engine";
import type { Code } from "../defects.js";
import type { Graph } from "./graph.js";
import type { Block, Node } from "./node.js";

interface Change {
  codes: Set<Code>;
  original: Pick<Node, "uuid" | "parent">;
  fixes: Fix[];
  isRemoved: boolean;
}

const CONTENT = ["message", "content"];
const NO_RESULT = "No result was recorded for this call, so its outcome is unknown.";
const NO_IMAGE = "[An unreadable image was removed.]";

/** Changes the graph in memory, and then says which edits of the file would give the same. */
export class Surgery {
  private readonly changes = new Map<Node, Change>();
  /** Each added line, with the recorded line that it follows. */
  private readonly added = new Map<Node, { after: Node; record: JsonObject }>();
  readonly dropped = new Set<string>();

  constructor(private readonly graph: Graph) {}

  relink(node: Node, parent: string | null, code: Code): void {
    this.changeOf(node, code);
    node.parent = parent;
  }

  /** Its children are those that come after it. */
  rename(node: Node, code: Code): void {
    const [old, uuid] = [node.uuid, derivedUuid(`${node.uuid} ${node.order}`)];
    this.changeOf(node, code);
    node.uuid = uuid;
    for (const later of this.graph.nodes)
      if (later.order > node.order && later.parent === old) this.relink(later, uuid, code);
    this.graph.reindex();
  }

  dropBlock(node: Node, block: Block, code: Code): void {
    const change = this.changeOf(node, code);
    node.blocks = node.blocks.filter((other) => other !== block);
    change.fixes.push({ op: "delete", path: [...CONTENT, block.index] });
    if (--node.blockCount > 0) return;
    change.isRemoved = true;
    this.dropped.add(node.uuid);
    this.graph.nodes = this.graph.nodes.filter((other) => other !== node);
    for (const child of this.graph.nodes) if (child.parent === node.uuid) this.relink(child, node.parent, code);
    this.graph.reindex();
  }

  replaceImages(node: Node, block: Block, code: Code): void {
    const fixFor = (path: JsonPath): Fix => ({
      op: "set",
      path: [...CONTENT, block.index, ...path],
      value: { type: "text", text: NO_IMAGE },
    });
    this.changeOf(node, code).fixes.push(...(block.badImages ?? []).map(fixFor));
    block.badImages = undefined;
  }

  replaceHalfCharacters(node: Node, code: Code): void {
    const fixFor = (start: number): Fix => ({ op: "splice", start, end: start + 6, text: "\\ufffd" });
    this.changeOf(node, code).fixes.push(...(node.halfCharacters ?? []).map(fixFor));
    node.halfCharacters = undefined;
  }

  /** Puts an error result for a call into the chain, between `after` and its child there. */
  answer(call: Node, id: string, after: Node, child: Node | undefined, code: Code): void {
    const uuid = derivedUuid(`${call.uuid} ${id}`);
    const result: Block = { index: 0, kind: "result", id, hasBadName: false, badImages: undefined };
    const order = (after.order + Math.floor(after.order) + 1) / 2;
    const node: Node = {
      ...call,
      row: after.row,
      order,
      uuid,
      parent: after.uuid,
      role: "user",
      responseId: undefined,
      error: undefined,
      blocks: [result],
      blockCount: 1,
      halfCharacters: undefined,
    };
    const message = {
      role: "user",
      content: [{ type: "tool_result", tool_use_id: id, is_error: true, content: NO_RESULT }],
    };
    const anchor = this.added.get(after)?.after ?? after;
    this.added.set(node, {
      after: anchor,
      record: { isSidechain: call.isSidechain, ...call.envelope, type: "user", uuid, message },
    });
    this.changeOf(anchor, code);
    this.graph.nodes.splice(this.graph.nodes.indexOf(after) + 1, 0, node);
    this.graph.byUuid.set(uuid, node);
    if (child) this.relink(child, uuid, code);
  }

  problems(): FileProblem<Code>[] {
    return [...this.changes].flatMap(([node, { codes, original, fixes, isRemoved }]) => {
      if (this.added.has(node)) return [];
      const inserts = [...this.added].filter(([, { after }]) => after === node);
      const all: Fix[] = [
        ...(isRemoved ? [{ op: "removeLine" } as const] : fixes),
        ...(node.parent === original.parent ? [] : [{ op: "set", path: ["parentUuid"], value: node.parent } as Fix]),
        ...(node.uuid === original.uuid ? [] : [{ op: "set", path: ["uuid"], value: node.uuid } as Fix]),
        ...inserts.map(
          ([{ parent }, { record }]): Fix => ({ op: "insertAfter", value: { parentUuid: parent, ...record } }),
        ),
      ];
      return [...codes].map((code, at) => ({ code, row: node.row, fix: at === 0 ? all : [] }));
    });
  }

  private changeOf(node: Node, code: Code): Change {
    const change = this.changes.get(node) ?? {
      codes: new Set(),
      original: { uuid: node.uuid, parent: node.parent },
      fixes: [],
      isRemoved: false,
    };
    this.changes.set(node, change);
    change.codes.add(code);
    return change;
  }
}

/** The same in the preview and in the repair. */
function derivedUuid(seed: string): string {
  const hex = process.getBuiltinModule("node:crypto").hash("sha256", seed, "hex");
  return [hex.slice(0, 8), hex.slice(8, 12), `4${hex.slice(13, 16)}`, `8${hex.slice(17, 20)}`, hex.slice(20, 32)].join(
    "-",
  );
}
