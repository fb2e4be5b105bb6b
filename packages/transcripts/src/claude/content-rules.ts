// What the API would reject in the live history. Anything off it is never sent, and is left alone.
import { excerpt } from "@ledger/findings";
import { defectBehind } from "../client-errors.js";
import type { Code } from "../defects.js";
import type { Examination } from "./chain-rules.js";
import type { Walk } from "./graph.js";
import type { Block, Node } from "./node.js";

export interface Content extends Examination {
  walk: Walk;
  live: Node[];
  /** The failed request that the session ends on. */
  rejection: Node | undefined;
  optIn: readonly string[];
}

type Found = [Node, Block];

function blocksIn(nodes: Node[], kind: Block["kind"]): Found[] {
  const found: Found[] = [];
  for (const node of nodes) for (const block of node.blocks) if (block.kind === kind) found.push([node, block]);
  return found;
}

function idsOf(found: Found[]): Set<string | undefined> {
  return new Set(found.map(([, { id }]) => id));
}

function named({ id }: Block): string {
  return excerpt(id ?? "without an id", 60);
}

function unansweredCalls({ graph, live, walk, surgery, report, gone }: Content): void {
  const answered = idsOf(blocksIn(graph.nodes, "result"));
  for (const [call, block] of blocksIn(live, "call")) {
    if (block.id === undefined || answered.has(block.id)) continue;
    const isOfResponse = (node: Node) =>
      node === call || (call.responseId !== undefined && node.responseId === call.responseId);
    const sequel = live.find(
      (node) => node.order > call.order && (node.isPrompt || (node.role === "assistant" && !isOfResponse(node))),
    );
    if (!sequel) continue;
    report("unanswered_call", call, `the call ${named(block)} has no result`);
    gone.push(`the result of the call ${named(block)}`);
    // After the response and the results that it did get.
    const siblings = idsOf(blocksIn(live.filter(isOfResponse), "call"));
    const chain = graph.walk(walk.nodes[0]).nodes;
    const at = chain.findIndex(
      (node) =>
        node.order < sequel.order &&
        (isOfResponse(node) || node.blocks.some(({ kind, id }) => kind === "result" && siblings.has(id))),
    );
    surgery.answer(call, block.id, chain[at] ?? call, chain[at - 1], "unanswered_call");
    answered.add(block.id);
  }
}

function orphanResults({ graph, live, walk, surgery, report }: Content): void {
  // An excerpt starts anywhere, so the call may lie before it.
  if (walk.end === "missing" && !walk.nodes.at(-1)?.isFreshStart) return;
  const calls = idsOf(blocksIn(graph.nodes, "call"));
  for (const [node, block] of blocksIn(live, "result").filter(([, { id }]) => !calls.has(id))) {
    report("orphan_result", node, `it answers the call ${named(block)}, which is not in the file`);
    surgery.dropBlock(node, block, "orphan_result");
  }
}

function badCalls({ live, report }: Content): void {
  const seen = new Map<string | undefined, Node>();
  for (const [node, block] of blocksIn(live, "call")) {
    const first = seen.get(block.id);
    if (block.hasBadName)
      report("bad_tool_name", node, `the name of the call ${named(block)} is too long, or has control characters`, {
        isUnfixed: true,
      });
    // An archiver may have put the same word over different ids.
    if (first && block.id && !block.id.includes("REDACTED"))
      report("duplicate_call_id", node, `the call ${named(block)} is also on line ${first.row.line}`, {
        isUnfixed: true,
      });
    seen.set(block.id, first ?? node);
  }
}

function dropOnRequest(
  code: Code,
  at: Node,
  message: string,
  found: Found[],
  { optIn, surgery, report }: Content,
): void {
  report(code, at, message, { isUnfixed: !optIn.includes(code) });
  if (optIn.includes(code)) for (const [node, block] of found) surgery.dropBlock(node, block, code);
}

function serverPairs(content: Content): void {
  const { live } = content;
  for (const [node, block] of blocksIn(live, "server result")) {
    const call = blocksIn(live, "server call").find(([, { id }]) => id === block.id);
    const between =
      call && live.find(({ role, order }) => role === "user" && order > call[0].order && order < node.order);
    const message = between
      ? `line ${between.row.line} stands between the call ${named(block)} and its result`
      : `the call ${named(block)} is not in the live history`;
    if (!call || between)
      dropOnRequest("server_pair_split", node, message, call ? [call, [node, block]] : [[node, block]], content);
  }
}

function rejectedThinking(content: Content): void {
  const { rejection, live } = content;
  const thinking =
    rejection && defectBehind(rejection.error ?? "") === "thinking_rejected" ? blocksIn(live, "thinking") : [];
  if (rejection && thinking.length > 0)
    dropOnRequest("thinking_rejected", rejection, "the API rejected the session's thinking blocks", thinking, content);
}

function emptyTexts({ live, rejection, surgery, report }: Content): void {
  // Blank blocks are common in sessions that went on without trouble.
  const wasRejected = defectBehind(rejection?.error ?? "") === "empty_text";
  for (const [node, block] of [...blocksIn(live, "empty"), ...(wasRejected ? blocksIn(live, "blank") : [])]) {
    report(
      "empty_text",
      node,
      `block ${block.index + 1} is ${block.kind === "empty" ? "empty text" : "blank, and the API rejected that"}`,
    );
    surgery.dropBlock(node, block, "empty_text");
  }
}

function badBytes({ live, surgery, report }: Content): void {
  for (const node of live) {
    for (const block of node.blocks) {
      if (!block.badImages) continue;
      report("bad_image", node, `block ${block.index + 1} has an image that is empty, or of no known format`);
      surgery.replaceImages(node, block, "bad_image");
    }
    if (!node.halfCharacters) continue;
    report("lone_surrogate", node, "its text holds half of a Unicode character");
    surgery.replaceHalfCharacters(node, "lone_surrogate");
  }
}

function stalePreserved({ graph, walk, surgery, report, gone }: Content): void {
  const missing = graph.preservedBy(walk).filter((uuid) => !graph.byUuid.has(uuid));
  const boundary = walk.nodes.find(({ compaction }) => compaction);
  if (!boundary || missing.length === 0) return;
  report(
    "stale_preserved",
    boundary,
    `${missing.length} of the messages that the compaction keeps are not in the file`,
    { isUnfixed: true },
  );
  gone.push(
    ...missing.filter((uuid) => !surgery.dropped.has(uuid)).map((uuid) => `the preserved message ${excerpt(uuid, 40)}`),
  );
}

/** Those that drop blocks come first, so that no later one edits what is gone. */
export const CONTENT_RULES = [
  orphanResults,
  serverPairs,
  rejectedThinking,
  emptyTexts,
  badBytes,
  unansweredCalls,
  badCalls,
  stalePreserved,
];
