// Codex's fixed scenarios. None says what should happen: the client does.
import {
  byteOrderMark,
  cut,
  cutOff,
  cutOffInCharacter,
  drop,
  edit,
  fragmentFirst,
  glue,
  glueToFragment,
  repeat,
  zero,
  zerosBefore,
} from "../damage.js";
import type { Scenario } from "../scenarios.js";
import type { Script } from "../script.js";

const CHAT: Script = { turns: ["chat", "chat", "chat", "chat"] };
const TOOLS: Script = { turns: ["chat", "tool", "parallel calls", "chat"] };
const COMPACTED: Script = { turns: ["chat", "chat", "tool", "compaction", "chat", "chat"] };
const legacy = (script: Script): Script => ({ ...script, isLegacy: true });

const ROLLOUTS: Scenario[] = [
  { name: "sound: tools and parallel calls", script: TOOLS },
  { name: "sound: a compaction", script: COMPACTED },
  { name: "a torn tail", script: CHAT, damage: [cutOff(["reply", -1])] },
  {
    name: "a torn tail, and a turn written after it",
    script: CHAT,
    damage: [cutOff(["reply", -1])],
    isTriedFirst: true,
  },
  { name: "a tail torn within a character", script: CHAT, damage: [cutOffInCharacter(["line", -1])] },
  { name: "a fragment before the header", script: CHAT, damage: [fragmentFirst] },
  { name: "a header without an id", script: CHAT, damage: [edit(0, /"id":"[^"]*",/, "")] },
  { name: "half a character", script: CHAT, damage: [edit(["reply", 2], /(Reply mark-\d+)/, "$1\\ud83d")] },
  { name: "zeros at the tail", script: CHAT, damage: [zero(["line", -1])] },
  { name: "a torn line of usage", script: CHAT, damage: [cut(["usage", 2])] },
  { name: "two records on a line", script: CHAT, damage: [glue(["prompt", 2])] },
  { name: "zeros before a record", script: CHAT, damage: [zerosBefore(["prompt", 2])] },
  { name: "zeros over a prompt", script: CHAT, damage: [zero(["prompt", 2])] },
  { name: "a call without an output", script: TOOLS, damage: [drop(["result", 1])] },
  { name: "an output without a call", script: TOOLS, damage: [drop(["call", 1])] },
  { name: "a reply repeated", script: CHAT, damage: [repeat(["reply", 2])] },
  { name: "a compaction behind a fragment", script: COMPACTED, damage: [glueToFragment(["compaction", 1])] },
  { name: "a byte order mark", script: CHAT, damage: [byteOrderMark] },
  { name: "zeros over the header", script: CHAT, damage: [zero(0)] },
  { name: "no header", script: CHAT, damage: [drop(0)] },
];

export const CODEX: Scenario[] = [
  ...ROLLOUTS,
  { name: "an ordinal repeated", script: CHAT, damage: [repeat(["usage", 2])] },
  { name: "an ordinal missing", script: CHAT, damage: [edit(["prompt", 2], /"ordinal":\d+,/, "")] },
  { name: "the last ordinal missing", script: CHAT, damage: [edit(["line", -1], /"ordinal":\d+,/, "")] },
  ...ROLLOUTS.map((scenario) => ({ ...scenario, name: `legacy, ${scenario.name}`, script: legacy(scenario.script) })),
];
