// OpenAI's Responses API. What it refuses is from its documentation and from public error reports.
import { fieldsOf, itemsOf, type JsonObject } from "@ledger/findings";
import type { Api, Part } from "./model.js";

const isCall = ({ type }: JsonObject) => /^(?:function|custom_tool)_call$/.test(String(type));
const isOutput = ({ type }: JsonObject) => /^(?:function|custom_tool)_call_output$/.test(String(type));

function faultOf(item: JsonObject, at: number, items: JsonObject[]): string | undefined {
  const { id, call_id: call, name, encrypted_content: sealed } = item;
  if (typeof id === "string" && items.findIndex((other) => other.id === id) < at)
    return `Duplicate item found with id ${id}. Remove duplicate items from your input and try again.`;
  if (isCall(item) && !/^[\w-]{1,128}$/.test(String(name)))
    return `Invalid 'input[${at}].name': string does not match pattern '^[a-zA-Z0-9_-]+$'.`;
  if (isCall(item) && !items.some((other) => isOutput(other) && other.call_id === call))
    return `No tool output found for function call ${call}.`;
  if (isOutput(item) && !items.some((other) => isCall(other) && other.call_id === call))
    return `No tool call found for function call output with call_id ${call}.`;
  if (typeof sealed === "string" && !sealed.startsWith("sealed "))
    return "invalid_encrypted_content: The encrypted content could not be verified.";
  return undefined;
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
  refusalOf: (history) => history.map(fieldsOf).map(faultOf).find(Boolean),
  errorBody: (message) => ({ error: { message, type: "invalid_request_error", param: "input", code: null } }),
  events: (parts, mark) => [
    ...parts.map((part) => ({ type: "response.output_item.done", item: itemFor(part, mark()) })),
    { type: "response.completed", response: { id: `resp_${mark()}` } },
  ],
};
