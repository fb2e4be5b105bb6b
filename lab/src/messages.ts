// Names each message by the mock's mark in it, whether it stands in a request or in a line of a file. None of this
// follows a link, so it shares nothing with the model of the client that harn has.
import { fieldsOf, itemsOf, type JsonObject } from "@ledger/findings";

const MARK = /(?:prompt|mark)-\d{4}/;
/** The lines that `/compact` leaves. */
const COMMAND = /^<(command-name|local-command-stdout)>/;

const markIn = (value: unknown) => MARK.exec(JSON.stringify(value) ?? "")?.[0];

function keyOfBlock(block: JsonObject): string | undefined {
  const { type, text, id, tool_use_id: call, is_error: isError, content } = block;
  if (type === "tool_use" || type === "server_tool_use") return `call ${markIn(id) ?? id}`;
  if (type === "thinking") return `thinking ${markIn(block.thinking)}`;
  // The client makes up an error for a call that has no result. So does harn, in the file.
  if (String(type).endsWith("tool_result"))
    return isError && !JSON.stringify(content).includes("No result was recorded")
      ? undefined
      : `result ${markIn(call) ?? call}`;
  if (type !== "text" || String(text).startsWith("<system-reminder>")) return undefined;
  return COMMAND.exec(String(text))?.[1] ?? markIn(text);
}

/** Gemini's. It sends no thoughts again. */
function keysOfParts(content: unknown): string[] {
  const parts = typeof content === "string" ? [{ text: content }] : itemsOf(content).map(fieldsOf);
  return parts.flatMap(({ text, thought, functionCall, functionResponse }: JsonObject) => {
    if (functionCall) return `call ${markIn(fieldsOf(functionCall).id)}`;
    if (functionResponse) return `result ${markIn(fieldsOf(functionResponse).id)}`;
    return (!thought && markIn(text)) || [];
  });
}

/** Pi's. */
function keysOfEntry({ message, summary, content }: JsonObject): string[] {
  const { role, toolCallId, content: blocks } = fieldsOf(message);
  if (role === "toolResult") return [`result ${markIn(toolCallId)}`];
  if (!message) return [markIn(summary ?? content) ?? []].flat();
  const inApiWords = (block: JsonObject) => (block.type === "toolCall" ? { ...block, type: "tool_use" } : block);
  return keysOfItem({ content: itemsOf(blocks).map(fieldsOf).map(inApiWords) });
}

function keysOfItem(item: JsonObject): string[] {
  if (item.parts) return keysOfParts(item.parts);
  const { type, role, call_id: call, content } = item;
  if (role === "system" || role === "developer" || item.output === "aborted") return [];
  if (type === "function_call" || type === "function_call_output")
    return [`${type === "function_call" ? "call" : "result"} ${markIn(call)}`];
  if (type === "reasoning" || type === "web_search_call") return [`${type} ${markIn(item)}`];
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : itemsOf(content).map(fieldsOf);
  return blocks.flatMap(
    (block) => keyOfBlock({ ...block, type: String(block.type).replace(/^(?:in|out)put_/, "") }) ?? [],
  );
}

export function keysInRequest(history: unknown[]): string[] {
  return history.map(fieldsOf).flatMap(keysOfItem);
}

/** Of the model's history, or with `isShown` of what Codex keeps apart to show the user. */
export function keysInLine(line: string, isShown = false): string[] {
  const record = fieldsOf(JSON.parse(line));
  const { type, message, payload: given, isMeta } = record;
  const payload = fieldsOf(given);
  if (isShown) {
    const isMessage = /^(?:user|agent)_?message$/i.test(String(fieldsOf(payload.item).type ?? payload.type));
    return type === "event_msg" && isMessage ? [markIn(payload.message ?? fieldsOf(payload.item).content) ?? ""] : [];
  }
  if ("parentId" in record) return keysOfEntry(record);
  if (record.id && (type === "user" || type === "gemini")) {
    const calls = itemsOf(record.toolCalls).map((call) => ({ functionCall: call }));
    return [...keysOfParts(record.content), ...keysOfParts(calls)];
  }
  if (type === "compacted") return keysInRequest(itemsOf(payload.replacement_history));
  if (type === "response_item") return keysOfItem(payload);
  return (type === "user" || type === "assistant") && !isMeta ? keysOfItem(fieldsOf(message)) : [];
}
