// OpenAI's Responses API. What it refuses is from its documentation and from public error reports.
import { fieldsOf, itemsOf, type JsonObject } from "@ledger/findings";
import type { Api, Part } from "./model.js";

const OUT_OF_CONTEXT = "Your input exceeds the context window of this model.";
const isCall = ({ type }: JsonObject) => /^(?:function|custom_tool)_call$/.test(String(type));
const isOutput = ({ type }: JsonObject) => /^(?:function|custom_tool)_call_output$/.test(String(type));

function faultOf(item: JsonObject, at: number, items: JsonObject[]): string | undefined {
  const { id, call_id: call, name, encrypted_content: sealed } = item;
  if (typeof id === "string" && items.findIndex((other) => other.id === id) < at)
    return `Duplicate item found with id ${id}. Remove duplicate items from your input and try again.`;
  if (isCall(item) && !/^[\w-]{1,128}$/.test(String(name)))
    return `Invalid 'input[${at}].name': string does not match pattern '^[a-zA-Z0-9_-]+$'.`;
  if (typeof call === "string" && call.length > 64)
    return `Invalid 'input[${at}].call_id': string too long. Expected a string with maximum length 64.`;
  if (item.type === "reasoning" && itemsOf(item.content).length > 0)
    return `Invalid 'input[${at}].content': array too long. Expected an array with maximum length 0.`;
  if (isCall(item) && !items.some((other) => isOutput(other) && other.call_id === call))
    return `No tool output found for function call ${call}.`;
  if (isOutput(item) && !items.some((other) => isCall(other) && other.call_id === call))
    return `No tool call found for function call output with call_id ${call}.`;
  if (typeof sealed === "string" && !sealed.startsWith("sealed "))
    return "invalid_encrypted_content: The encrypted content could not be verified.";
  if (String(id).includes("_lost"))
    return `Item with id '${id}' not found. Items are not persisted when \`store\` is set to false.`;
  if (item.type === "message" && typeof id === "string" && !id.startsWith("msg"))
    return `Invalid 'input[${at}].id': '${id}'. Expected an ID that begins with 'msg'.`;
  // The provider that numbers its calls like this takes nothing between a call and its output.
  const next = items.slice(at).find((other) => !isCall(other));
  if (isCall(item) && String(call).startsWith("call_00_") && next && !isOutput(next))
    return `No tool output found for tool call ${call}.`;
  return [...itemsOf(item.content), ...itemsOf(item.output)]
    .map((part) => faultOfImage(fieldsOf(part), at))
    .find(Boolean);
}

function faultOfImage({ image_url: url }: JsonObject, at: number): string | undefined {
  if (typeof url !== "string") return undefined;
  const base64 = /^data:image\/\w+;base64,([\w+/=]+)$/.exec(url)?.[1];
  if (!base64)
    return `Invalid 'input[${at}].content[1].image_url'. Expected a base64-encoded data URL with an image MIME type.`;
  // A PNG of one pixel stands for any image that Codex can decode and the API cannot.
  const isOnePixel = Buffer.from(base64, "base64").includes("IHDR\0\0\0\x01\0\0\0\x01");
  return isOnePixel ? "The image data you provided does not represent a valid image." : undefined;
}

function faultOfSize(history: unknown[]): string | undefined {
  const body = JSON.stringify(history);
  if (body.length > 1024 * 1024) return "Request too large (max 1MB).";
  return body.split(" ").length > 100_000 ? OUT_OF_CONTEXT : undefined;
}

function itemFor(part: Part, mark: string): JsonObject {
  const call = (name: string, input: JsonObject) => ({
    type: "function_call",
    id: `fc_${mark}`,
    call_id: `call_${mark}`,
    name,
    arguments: JSON.stringify(input),
  });
  switch (part.kind) {
    case "text": {
      const content = [{ type: "output_text", text: `Reply ${mark}.` }];
      return { type: "message", id: `msg_${mark}`, role: "assistant", content };
    }
    case "thinking":
      return { type: "reasoning", id: `rs_${mark}`, summary: [], encrypted_content: `sealed ${mark}` };
    case "search":
      return {
        type: "web_search_call",
        id: `ws_${mark}`,
        status: "completed",
        action: { type: "search", query: mark },
      };
    case "shell":
      return call("exec_command", { cmd: part.command ?? `echo output of ${mark}`, login: false });
    case "tool":
      return call(part.name, part.input);
  }
}

export const responsesApi: Api = {
  path: "/v1/responses",
  historyOf: ({ input }) => itemsOf(input),
  refusalOf: (history) => faultOfSize(history) ?? history.map(fieldsOf).map(faultOf).find(Boolean),
  statusOf: (message) =>
    message.startsWith("Request too large") ? 413 : message.startsWith("Item with id") ? 404 : 400,
  errorBody: (message) => ({
    error: {
      message,
      type: "invalid_request_error",
      param: "input",
      code: message === OUT_OF_CONTEXT ? "context_length_exceeded" : null,
    },
  }),
  events: (parts, mark) => [
    ...parts.map((part) => ({ type: "response.output_item.done", item: itemFor(part, mark()) })),
    { type: "response.completed", response: { id: `resp_${mark()}` } },
  ],
};
