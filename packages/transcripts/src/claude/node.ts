import { fieldsOf, itemsOf, type JsonObject, type JsonPath, stringOf } from "@ledger/findings";
import type { Row, RowRef } from "@ledger/repair-engine";
import { isTyped } from "../messages/claude.js";
import { textOf } from "../messages/tools.js";
import { isBadToolName } from "../tool-name.js";

/** What the rules need of one content block. Ordinary text needs nothing. */
export interface Block {
  index: number;
  kind: "call" | "result" | "server call" | "server result" | "thinking" | "empty" | "blank" | "other";
  id: string | undefined;
  hasBadName: boolean;
  /** Within the block. */
  badImages: JsonPath[] | undefined;
}

/** One record of the graph, without its content. A repair changes these, and is then read off them. */
export interface Node {
  row: RowRef;
  /** In the file. An added node has a fraction. */
  order: number;
  uuid: string;
  parent: string | null;
  role: "user" | "assistant" | undefined;
  isSidechain: boolean;
  isMeta: boolean;
  isPrompt: boolean;
  /** Resume is meant to stop here: a compaction or a `/clear`. */
  isFreshStart: boolean;
  responseId: string | undefined;
  /** The text of a failed request that was stored as a reply. */
  error: string | undefined;
  blocks: Block[];
  blockCount: number;
  /** Where in the line each escape of half a character starts. */
  halfCharacters: number[] | undefined;
  compaction: JsonObject | undefined;
  /** For a line that is added after this one. */
  envelope: JsonObject | undefined;
}

const NO_BLOCKS: Block[] = [];
/** PNG, JPEG, GIF and WebP, as base64 starts them. */
const IMAGE_SIGNATURE = /^(?:iVBORw0KGg|\/9j\/|R0lGOD[dl]h|UklGR.{6}[BFJNRVZdhlptx159]XRUJQ)/;

export function nodeOf({ line, start, text, value }: Row, order: number): Node | undefined {
  const { uuid, type, message } = value;
  if (typeof uuid !== "string") return undefined;
  const role = type === "user" || type === "assistant" ? type : undefined;
  const { id, content } = fieldsOf(role && message);
  const blocks = Array.isArray(content)
    ? blocksOf(content)
    : content === ""
      ? blocksOf([{ type: "text", text: "" }])
      : NO_BLOCKS;
  const typed =
    role === "user" && !blocks.some(({ kind }) => kind === "result") ? textOf(content).slice(0, 200) : undefined;
  const isBoundary = value.subtype === "compact_boundary";
  const isClear =
    typed?.includes("<command-name>/clear<") ||
    (!role && fieldsOf(value.data ?? value.attachment).hookName === "SessionStart:clear");
  const { cwd, sessionId, version, timestamp, gitBranch, agentId } = value;
  return {
    row: { line, start },
    order,
    uuid,
    parent: stringOf(value.parentUuid) ?? null,
    role,
    isSidechain: value.isSidechain === true,
    isMeta: value.isMeta === true,
    isPrompt: typed !== undefined && !value.isMeta && isTyped(typed),
    isFreshStart: isBoundary || isClear || value.isCompactSummary === true,
    responseId: stringOf(id),
    error: value.isApiErrorMessage === true ? Buffer.from(textOf(content).slice(0, 2000)).toString() : undefined,
    blocks,
    blockCount: itemsOf(content).length,
    halfCharacters: isWellFormed(content) ? undefined : halfCharactersIn(text),
    compaction: isBoundary ? fieldsOf(value.compactMetadata) : undefined,
    envelope: blocks.some(({ kind }) => kind === "call")
      ? { cwd, sessionId, version, timestamp, gitBranch, agentId }
      : undefined,
  };
}

function blocksOf(content: unknown[]): Block[] {
  let blocks = NO_BLOCKS;
  for (let index = 0; index < content.length; index++) {
    const block = fieldsOf(content[index]);
    const kind = kindOf(block);
    const badImages = badImagesIn(block);
    if (kind === "other" && !badImages) continue;
    const id = stringOf(block.tool_use_id ?? block.id);
    blocks = [...blocks, { index, kind, id, hasBadName: kind === "call" && isBadToolName(block.name), badImages }];
  }
  return blocks;
}

function kindOf({ type, text }: JsonObject): Block["kind"] {
  if (type === "text") return text === "" ? "empty" : typeof text === "string" && !/\S/.test(text) ? "blank" : "other";
  if (type === "tool_use") return "call";
  if (type === "tool_result") return "result";
  if (type === "thinking" || type === "redacted_thinking") return "thinking";
  if (type === "server_tool_use" || type === "mcp_tool_use") return "server call";
  return String(type).endsWith("_tool_result") ? "server result" : "other";
}

function badImagesIn(block: JsonObject): JsonPath[] | undefined {
  const isBad = (given: unknown) => {
    const { type, source } = fieldsOf(given);
    const data = stringOf(fieldsOf(source).data) ?? "";
    // An archiver's redaction is no fault of the session.
    return (
      type === "image" &&
      fieldsOf(source).type === "base64" &&
      !IMAGE_SIGNATURE.test(data) &&
      !data.slice(0, 24).includes("REDACTED")
    );
  };
  if (block.type === "image") return isBad(block) ? [[]] : undefined;
  const nested = Array.isArray(block.content)
    ? block.content.flatMap((inner, at) => (isBad(inner) ? [["content", at]] : []))
    : [];
  return nested.length > 0 ? nested : undefined;
}

function isWellFormed(value: unknown): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value !== "object" || value === null) return true;
  for (const key in value) if (!isWellFormed((value as JsonObject)[key])) return false;
  return true;
}

function halfCharactersIn(text: string): number[] {
  const escapes = text.matchAll(/\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\./gi);
  return [...escapes].flatMap((match) => (match[1] ? match.index : []));
}
