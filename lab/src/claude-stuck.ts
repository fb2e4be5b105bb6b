// For each kind of cause, a Claude Code session that has it. The client then tries a turn, and stores what the API says.
import { fieldsOf, itemsOf, type JsonValue } from "@ledger/findings";
import { type Damage, edit, type Place, rewrite } from "./damage.js";
import { cutShort, imageBlock, pdf, pdfBlock, png } from "./media.js";
import type { Scenario } from "./scenarios.js";
import type { Script } from "./script.js";

const TOOLS: Script = { turns: ["chat", "tool", "tool", "thinking", "chat"] };
const MB = 1024 * 1024;

const ofContent = (place: Place, change: (content: JsonValue) => JsonValue): Damage =>
  rewrite(place, (record) => {
    const message = fieldsOf(record.message);
    return { ...record, message: { ...message, content: change(message.content ?? []) } };
  });
/** They are made only when the scenario runs, since some are large. */
const inPrompt = (nth: number, blocks: () => JsonValue[]) =>
  ofContent(["prompt", nth], (text) => [{ type: "text", text }, ...blocks()]);
const asResult = (nth: number, content: () => JsonValue) =>
  ofContent(["result", nth], (blocks) => itemsOf(blocks).map((block) => ({ ...fieldsOf(block), content: content() })));
const images = (count: number) => Array.from({ length: count }, (_, at) => imageBlock(png(8 + at, 8)));
const ofAnotherModel: Damage = (lines) => lines.map((line) => line.replace(/"model":"claude[^"]*"/, '"model":"other"'));
const FOREIGN_IDS: Damage = (lines) => lines.map((line) => line.replace(/(?<=id":")toolu_/g, "functions.Bash:"));
const FOREIGN_SIGNATURES: Damage = (lines) =>
  lines.map((line) => line.replace(/"signature":"[^"]*"/, '"signature":"0f1e"'));
const FOREIGN_CALL = ofContent(["reply", 1], (blocks) => [
  { type: "server_tool_use", id: "call_1", name: "webReader", input: {} },
  { type: "tool_result", tool_use_id: "call_1", content: "a page" },
  ...itemsOf(blocks),
]);

const FOREIGN_SEARCH = ofContent(["reply", 1], (blocks) => [
  { type: "server_tool_use", id: "search_1", name: "web_search", input: {} },
  { type: "web_search_tool_result", tool_use_id: "search_1", content: [] },
  ...itemsOf(blocks),
]);

/** Puts a record of this role between the first call and its result. */
const intruder =
  (role: "user" | "assistant"): Damage =>
  (lines) => {
    const uuid = "00000000-0000-4000-8000-000000000001";
    const at = lines.findIndex((line) => line.includes('"type":"tool_result"'));
    const { toolUseResult, sourceToolAssistantUUID, ...result } = fieldsOf(JSON.parse(lines[at] ?? ""));
    const message = { role, id: "msg_between", content: [{ type: "text", text: "A hook ran for mark-9999." }] };
    const between = JSON.stringify({ ...result, type: role, uuid, message });
    return edit(at + 1, /"parentUuid":"[^"]*"/, `"parentUuid":"${uuid}"`)(lines.toSpliced(at, 0, between));
  };

/** As a prompt is stored that was typed while the model worked. */
const queued =
  (blocks: () => JsonValue[]): Damage =>
  (lines) => {
    const uuid = "00000000-0000-4000-8000-000000000002";
    const at = lines.findIndex((line) => line.includes('"type":"tool_result"'));
    const { toolUseResult, sourceToolAssistantUUID, message, ...result } = fieldsOf(JSON.parse(lines[at] ?? ""));
    const attachment = {
      type: "queued_command",
      commandMode: "prompt",
      prompt: [{ type: "text", text: "Look." }, ...blocks()],
    };
    const record = JSON.stringify({ ...result, parentUuid: result.uuid, type: "attachment", uuid, attachment });
    const relinked = lines.map((line) => line.replace(`"parentUuid":"${result.uuid}"`, `"parentUuid":"${uuid}"`));
    return relinked.toSpliced(at + 1, 0, record);
  };

const CAUSES: Record<string, Damage[]> = {
  "another provider's tool ids": [ofAnotherModel, FOREIGN_IDS],
  "another provider's server call": [ofAnotherModel, FOREIGN_CALL],
  "another provider's web search": [ofAnotherModel, FOREIGN_SEARCH],
  "another account's signatures": [FOREIGN_SIGNATURES],
  "another provider's signatures": [ofAnotherModel, FOREIGN_SIGNATURES],
  "all that another provider leaves": [ofAnotherModel, FOREIGN_IDS, FOREIGN_SIGNATURES, FOREIGN_SEARCH],
  "an image of 9,000 px in a result": [asResult(1, () => [imageBlock(png(300, 9000))])],
  "an image of 2,500 px among 21": [inPrompt(1, () => [imageBlock(png(2500, 100))]), inPrompt(4, () => images(20))],
  "an image of 6 MB": [asResult(1, () => [imageBlock(png(100, 100, 4.5 * MB))])],
  "103 images": [inPrompt(1, () => images(50)), inPrompt(4, () => images(53))],
  "103 images in a queued prompt": [queued(() => images(103))],
  "an image that is cut short": [inPrompt(2, () => [imageBlock(cutShort(png(100, 100, 3000)))])],
  "a mislabelled image": [inPrompt(2, () => [imageBlock(png(100, 100), "image/jpeg")])],
  "a PDF of 120 pages": [inPrompt(2, () => [pdfBlock(pdf(120))])],
  "an encrypted PDF": [inPrompt(2, () => [pdfBlock(pdf(1, { isEncrypted: true }))])],
  "a PDF that is a web page": [asResult(1, () => [pdfBlock(btoa("<html>Sign in</html>"))])],
  "a prompt between a call and its result": [intruder("user")],
  "a reply between a call and its result": [intruder("assistant")],
  "a reference to a tool that is gone": [asResult(1, () => [{ type: "tool_reference", tool_name: "mcp__gone__list" }])],
  "a reference to a tool that only the API lacks": [
    asResult(1, () => [{ type: "tool_reference", tool_name: "NotebookEdit" }]),
  ],
  "one huge result": [asResult(2, () => "a line of output\n".repeat(70_000))],
  "36 MB of PDFs": [1, 2, 3].map((nth) => inPrompt(nth, () => [pdfBlock(pdf(nth, { ballast: 9 * MB }))])),
};

export const CLAUDE_CODE_STUCK: Scenario[] = Object.entries(CAUSES).map(([cause, damage]) => ({
  name: `stuck: ${cause}`,
  script: TOOLS,
  damage,
  isTriedFirst: true,
  isUnrecorded: true,
  // Or the client would get past a request that is too large, by summing the session up.
  settings: { env: { DISABLE_COMPACT: "1", ENABLE_TOOL_SEARCH: "true" } },
}));
