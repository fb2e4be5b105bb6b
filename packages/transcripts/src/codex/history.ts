// What Codex sends when it resumes a rollout, as the lab saw it.
import { fieldsOf, type JsonObject, stringOf } from "@ledger/findings";
import type { RowRef } from "@ledger/repair-engine";
import { digestOfText } from "../digest.js";
import { textOf } from "../messages/tools.js";
import { isBadToolName } from "../tool-name.js";

export interface Turn {
  isComplete: boolean;
}

/** One item of the model's history, without its content. */
export interface Item {
  row: RowRef;
  /** `context` is what Codex itself tells the model, and tells it again when it is missing. */
  kind: "prompt" | "reply" | "call" | "output" | "context" | "other";
  id: string | undefined;
  callId: string | undefined;
  hasBadName: boolean;
  /** Of the text of a prompt or a reply. */
  digest: number;
  /** Of its whole line, if it has an id and a line of its own. */
  fingerprint: number | undefined;
  turn: Turn;
}

export interface Compaction {
  row: RowRef;
  kind: "compaction";
  /** Early releases list none, and keep the prompts and a summary. */
  items: Item[] | undefined;
  summary: Item;
}

export type Entry = Item | Compaction;

const CALL = /^(?:function|custom_tool|local_shell)_call$/;
const OUTPUT = /^(?:function|custom_tool|local_shell)_call_output$/;
const CONTEXT =
  /^\s*(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|turn_aborted|skill|subagent_notification)>)/;

export function itemOf(row: RowRef, payload: JsonObject, turn: Turn, line?: string): Item {
  const { type, role, id, call_id: callId, name } = payload;
  const text = type === "message" ? textOf(payload.content) : "";
  const said = role === "assistant" ? "reply" : role === "user" && !CONTEXT.test(text) ? "prompt" : "context";
  const tool = CALL.test(String(type)) ? "call" : OUTPUT.test(String(type)) ? "output" : "other";
  const kind = type === "message" ? said : type === "ghost_snapshot" ? "context" : tool;
  const hasBadName = kind === "call" && isBadToolName(name);
  const digest = digestOfText(text.trim());
  const fingerprint = line && stringOf(id) ? digestOfText(line.trim()) : undefined;
  return { row, kind, id: stringOf(id), callId: stringOf(callId), hasBadName, digest, fingerprint, turn };
}

export function compactionOf(row: RowRef, { replacement_history: kept }: JsonObject): Compaction {
  const turn = { isComplete: false };
  const items = Array.isArray(kept) ? kept.map((each) => itemOf(row, fieldsOf(each), turn)) : undefined;
  return { row, kind: "compaction", items, summary: itemOf(row, {}, turn) };
}

export function historyOf(entries: Entry[]): Item[] {
  let history: Item[] = [];
  for (const entry of entries) {
    if (entry.kind !== "compaction") history.push(entry);
    else history = entry.items?.slice() ?? [...history.filter(({ kind }) => kind === "prompt"), entry.summary];
  }
  return history;
}

export function callIdsIn(history: Item[], wanted: Item["kind"]): Set<string | undefined> {
  return new Set(history.flatMap(({ kind, callId }) => (kind === wanted ? [callId] : [])));
}

/** Codex drops an output that has no call, and makes one up for a call that has none. */
export function messagesIn(history: Item[]): Item[] {
  const calls = callIdsIn(history, "call");
  return history.filter(({ kind, callId }) => kind !== "context" && (kind !== "output" || calls.has(callId)));
}
