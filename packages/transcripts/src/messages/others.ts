// Pi, Gemini CLI, OpenCode, Cursor, and Entire's compact form.
import { fieldsOf, stringOf } from "@ledger/findings";
import { isTyped, replyDrafts } from "../claude/messages.js";
import type { Draft, RecordReader } from "./model.js";
import { callDraft, objectsIn, resultDraft, textOf } from "./tools.js";

function reply(text: string, time: unknown, id: unknown): Draft[] {
  return text.trim() === "" ? [] : [{ kind: "reply", id, time, text }];
}

export const readPi: RecordReader = ({ type, id, timestamp: time, message, cwd }, header) => {
  if (type === "session") header.cwd ??= stringOf(cwd);
  const { role, content, toolCallId, isError } = fieldsOf(type === "message" && message);
  if (role === "user") return [{ kind: "prompt", id, time, text: textOf(content) }];
  if (role === "toolResult") return [resultDraft(toolCallId, isError === true, time, id)];
  if (role !== "assistant") return [];
  return objectsIn(content).flatMap((block) =>
    block.type === "toolCall"
      ? callDraft(block.name, block.arguments, block.id, time, id)
      : reply(textOf([block]), time, id),
  );
};

export const readGemini: RecordReader = ({ id, timestamp: time, type, content, displayContent, toolCalls }) => {
  const text = textOf(displayContent ?? content);
  if (type === "user") return [{ kind: "prompt", id, time, text }];
  if (type !== "gemini") return [];
  const calls = objectsIn(toolCalls).flatMap((call) => [
    callDraft(call.name, call.args, call.id, time, id),
    resultDraft(call.id, call.status === "error" || call.status === "cancelled", call.timestamp ?? time, id),
  ]);
  return [...reply(text, time, id), ...calls];
};

export const readOpenCode: RecordReader = ({ info, parts: given }) => {
  const { id, role, time: times } = fieldsOf(info);
  const time = fieldsOf(times).created;
  const parts = objectsIn(given).filter(({ synthetic }) => !synthetic);
  const texts = parts.filter(({ type }) => type === "text");
  if (role === "user") return texts.length > 0 ? [{ kind: "prompt", id, time, text: textOf(texts) }] : [];
  return parts.flatMap((part) => {
    if (part.type !== "tool") return part.type === "text" ? reply(textOf([part]), time, id) : [];
    const { status, input, time: span } = fieldsOf(part.state);
    const { start = time, end } = fieldsOf(span);
    const call = callDraft(part.tool, input, part.callID, start, id);
    return end === undefined && status !== "error"
      ? [call]
      : [call, resultDraft(part.callID, status === "error", end ?? start, id)];
  });
};

export const readCursor: RecordReader = ({ role, message }) => {
  const { content } = fieldsOf(message);
  if (role !== "user") return replyDrafts(content, undefined, undefined);
  const text = textOf(content);
  return [{ kind: "prompt", time: undefined, text: /<user_query>\s*(.*?)\s*<\/user_query>/s.exec(text)?.[1] ?? text }];
};

// Its replies share one id over several lines, so only prompts and calls are known by theirs.
export const readCompact: RecordReader = ({ type, ts: time, content }) => {
  const blocks = objectsIn(content);
  const text = textOf(content);
  if (type === "user") return text && isTyped(text) ? [{ kind: "prompt", id: blocks[0]?.id, time, text }] : [];
  const results = blocks.flatMap(({ id, result }) =>
    result ? resultDraft(id, fieldsOf(result).status === "error", time) : [],
  );
  return [...replyDrafts(content, time, undefined), ...results];
};
