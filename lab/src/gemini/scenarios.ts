// The fixed scenarios of Gemini CLI. None says what should happen: the client does.
import type { JsonObject } from "@ledger/findings";
import { byteOrderMark, cutOff, type Damage, drop, edit, glue, zero, zerosBefore } from "../damage.js";
import { cutShort, pdf, png } from "../media.js";
import type { Scenario } from "../scenarios.js";
import type { Script } from "../script.js";

const TOOLS: Script = { turns: ["chat", "tool", "parallel calls"] };
const COMPACTED: Script = { turns: ["chat", "tool", "compaction"] };

const isResult = (line: string) => line.includes('"type":"user"') && line.includes('"functionResponse"');
/** Every version of the first message with a call. */
const callLost: Damage = (lines) => {
  const { id } = JSON.parse(lines.find((line) => line.includes('"toolCalls"')) ?? "");
  return lines.filter((line) => !line.startsWith(`{"id":"${id}"`));
};
const resultLost: Damage = (lines) => lines.toSpliced(lines.findLastIndex(isResult), 1);
/** To the last prompt, as /rewind writes it. */
const rewind: Damage = (lines) => {
  const { id } = JSON.parse(lines.findLast((line) => /"text":"prompt-/.test(line)) ?? "");
  return [...lines, JSON.stringify({ $rewindTo: id })];
};
/** As a crash leaves it that came before the model's last word. */
const endOnResult: Damage = (lines) => lines.slice(0, lines.findLastIndex(isResult) + 1);
/** Without its first message, the client's own context, a resume writes the order of all messages anew. */
const contextLost = drop(1);

/** To each copy of the last result. Gemini 3 puts a file within the result, and earlier models after it. */
const attach =
  (data: string, mimeType: string, isWithin = false): Damage =>
  (lines) => {
    const last = JSON.parse(lines.findLast(isResult) ?? "").content.at(-1).functionResponse.id;
    const file = { inlineData: { data, mimeType } };
    const added = (_: string, value: JsonObject[]) => {
      const result = Array.isArray(value) && (value.at(-1)?.functionResponse as JsonObject | undefined);
      if (!result || result.id !== last) return value;
      return isWithin ? value.with(-1, { functionResponse: { ...result, parts: [file] } }) : [...value, file];
    };
    return lines.map((line) => JSON.stringify(JSON.parse(line, added)));
  };
const BAD_IMAGE = cutShort(png(8, 8));
const stuck = (name: string, ...damage: Damage[]): Scenario => ({
  name: `stuck on ${name}`,
  script: TOOLS,
  damage,
  isTriedFirst: true,
  isOnScreen: true,
});

export const GEMINI: Scenario[] = [
  { name: "sound: tools and parallel calls", script: TOOLS },
  { name: "sound: a rewind", script: TOOLS, damage: [rewind] },
  {
    name: "a torn tail, and a turn written after it",
    script: TOOLS,
    damage: [cutOff(["reply", -1])],
    isTriedFirst: true,
  },
  { name: "two records on a line", script: TOOLS, damage: [glue(["prompt", 2])] },
  {
    name: "zeros before a record, and a new order written after it",
    script: TOOLS,
    damage: [contextLost, zerosBefore(["prompt", 2])],
    isTriedFirst: true,
  },
  { name: "zeros over the prompt that a rewind names", script: TOOLS, damage: [rewind, zero(["prompt", 3])] },
  { name: "a result lost", script: TOOLS, damage: [resultLost] },
  { name: "half a character", script: TOOLS, damage: [edit(["prompt", 2], /(prompt-\d+)/, "$1\\ud83d")] },
  stuck("a result without its call", callLost),
  stuck("an image that is cut short", attach(BAD_IMAGE, "image/png")),
  stuck("a PDF within a result", attach(cutShort(pdf(1)), "application/pdf", true)),
  { ...stuck("an image, with no error stored", endOnResult, attach(BAD_IMAGE, "image/png")), isOnScreen: false },
  { ...stuck("a request that is too large", attach(png(8, 8, 16e6), "image/png")), isUnrecorded: true },

  { name: "sound: a compression", script: COMPACTED },
  { name: "a byte order mark", script: COMPACTED, damage: [byteOrderMark] },
  { name: "no header", script: COMPACTED, damage: [drop(0)] },
];
