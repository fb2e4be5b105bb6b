// What Codex sends when it resumes a rollout, as the lab saw it.
import { fieldsOf, itemsOf, type JsonObject, type JsonPath, stringOf } from "@ledger/findings";
import type { Span } from "@ledger/jsonl";
import { digestOfText } from "../digest.js";
import type { Place } from "../inspector.js";
import { textOf } from "../messages/tools.js";
import { isBadToolName } from "../tool-name.js";

export interface Turn {
  isComplete: boolean;
}

/** One item of the model's history, without its content. */
export interface Item {
  row: Place & Span;
  /** Set for an item that a compaction keeps. `hasTwin` if that lists metadata for each. */
  kept?: { at: number; hasTwin: boolean };
  /** `context` is what Codex itself tells the model, and tells it again when it is missing. */
  kind: "prompt" | "reply" | "call" | "output" | "context" | "other";
  id: string | undefined;
  callId: string | undefined;
  hasBadName: boolean;
  /** The model wrote it, so the API had accepted all before it. */
  isAnswer: boolean;
  /** What it holds in a form that only one account can read. */
  sealed: "reasoning" | "summary" | undefined;
  /** Reasoning in the clear, as some providers write it. */
  isPlainReasoning: boolean;
  /** Of the text of a prompt or a reply. */
  digest: number;
  /** Of its whole line, if it has an id and a line of its own. */
  fingerprint: number | undefined;
  turn: Turn;
}

export interface Compaction {
  row: Item["row"];
  kind: "compaction";
  /** Early releases list none, and keep the prompts and a summary. */
  items: Item[] | undefined;
  summary: Item;
}

export interface Rollback {
  row: Item["row"];
  kind: "rollback";
  turns: number;
}

export type Entry = Item | Compaction | Rollback;

const CALL = /^(?:function|custom_tool|local_shell)_call$/;
const OUTPUT = /^(?:function|custom_tool|local_shell)_call_output$/;
const CONTEXT =
  /^\s*(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|turn_aborted|skill|subagent_notification)>)/;

export function itemOf(row: Item["row"], payload: JsonObject, turn: Turn, line?: string): Item {
  const { type, role, id, call_id: callId, name } = payload;
  const text = type === "message" ? textOf(payload.content) : "";
  const said = role === "assistant" ? "reply" : role === "user" && !CONTEXT.test(text) ? "prompt" : "context";
  const tool = CALL.test(String(type)) ? "call" : OUTPUT.test(String(type)) ? "output" : "other";
  const kind = type === "message" ? said : type === "ghost_snapshot" ? "context" : tool;
  const hasBadName = kind === "call" && isBadToolName(name);
  const digest = digestOfText(text.trim());
  const fingerprint = line && stringOf(id) ? digestOfText(line.trim()) : undefined;
  const isAnswer = kind === "reply" || kind === "call" || type === "reasoning";
  const sealed = stringOf(payload.encrypted_content) ? (type === "reasoning" ? type : "summary") : undefined;
  return {
    row,
    kind,
    id: stringOf(id),
    callId: stringOf(callId),
    hasBadName,
    isAnswer,
    sealed,
    isPlainReasoning: type === "reasoning" && itemsOf(payload.content).length > 0,
    digest,
    fingerprint,
    turn,
  };
}

export function compactionOf(row: Item["row"], payload: JsonObject): Compaction {
  const { replacement_history: kept, replacement_history_metadata: twins } = payload;
  const turn = { isComplete: false };
  const items = Array.isArray(kept)
    ? kept.map((each, at) => ({
        ...itemOf(row, fieldsOf(each), turn),
        kept: { at, hasTwin: at < itemsOf(twins).length },
      }))
    : undefined;
  return { row, kind: "compaction", items, summary: itemOf(row, {}, turn) };
}

export function historyOf(entries: Entry[]): Item[] {
  let history: Item[] = [];
  for (const entry of entries) {
    if (entry.kind === "rollback") history = withoutTurns(history, entry.turns);
    else if (entry.kind !== "compaction") history.push(entry);
    else history = entry.items?.slice() ?? [...history.filter(({ kind }) => kind === "prompt"), entry.summary];
  }
  return history;
}

function withoutTurns(history: Item[], turns: number): Item[] {
  const prompts = history.flatMap(({ kind }, at) => (kind === "prompt" ? at : []));
  return history.slice(0, prompts[Math.max(0, prompts.length - turns)]);
}

/** From its record to the item. */
export function pathOf({ kept }: Item): JsonPath {
  return kept ? ["payload", "replacement_history", kept.at] : ["payload"];
}

export function callIdsIn(history: Item[], wanted: Item["kind"]): Set<string | undefined> {
  return new Set(history.flatMap(({ kind, callId }) => (kind === wanted ? [callId] : [])));
}

/** Codex drops an output that has no call, and makes one up for a call that has none. */
export function messagesIn(history: Item[]): Item[] {
  const calls = callIdsIn(history, "call");
  return history.filter(({ kind, callId }) => kind !== "context" && (kind !== "output" || calls.has(callId)));
}
