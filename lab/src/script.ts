// Lets a client write a session.
import fs from "node:fs";
import type { Client, Terminal } from "./clients/client.js";
import type { Part } from "./mock/model.js";

export type Turn = "chat" | "thinking" | "tool" | "parallel calls" | "search" | "subagent" | "compaction" | "restart";

export interface Script {
  turns: Turn[];
  /** Then the session is opened twice, and each letter is a prompt in that terminal. `c` compacts in `A`. `B` is closed last. */
  terminals?: string | undefined;
  /** For Codex: a rollout without ordinals. */
  isLegacy?: boolean | undefined;
}

export interface Session {
  id: string;
  path: string;
  lines: string[];
  /** The prompts typed in each of two terminals. */
  terminals: string[][];
}

const [TEXT, THINKING, SHELL, SEARCH] = [
  { kind: "text" },
  { kind: "thinking" },
  { kind: "shell" },
  { kind: "search" },
] as const;

function responsesFor(turn: Turn, { model, installed }: Client): Part[][] {
  if (turn === "thinking") return [[THINKING, TEXT]];
  if (turn === "tool") return [[THINKING, TEXT, SHELL]];
  if (turn === "parallel calls") return [[TEXT, SHELL, SHELL, SHELL]];
  if (turn === "search") return [[SEARCH, TEXT]];
  if (turn !== "subagent") return [];
  if (installed.name !== "claude-code") throw new Error("the lab can make only Claude Code start a subagent");
  // Every release knows the tool by its first name.
  const input = { description: "Look", subagent_type: "general-purpose", run_in_background: false };
  return [[{ kind: "tool", name: "Task", input: { ...input, prompt: model.prompt([SHELL]) } }]];
}

export async function writeSession(client: Client, { turns, terminals = "", isLegacy }: Script): Promise<Session> {
  let terminal = await client.open({ isLegacy });
  const id = terminal.sessionId;
  for (const turn of turns) {
    if (turn === "restart") {
      await terminal.close();
      terminal = await client.open({ resume: id });
    } else if (turn === "compaction") await terminal.compact();
    else await terminal.say(client.model.prompt(...responsesFor(turn, client)));
  }
  await terminal.close();

  const open: { terminal: Terminal; prompts: string[] }[] = [];
  for (const _ of terminals ? "AB" : "") open.push({ terminal: await client.open({ resume: id }), prompts: [] });
  const path = client.fileOf(id);
  for (const letter of terminals) {
    if (letter === "c") {
      await open[0]?.terminal.compact();
      continue;
    }
    const prompt = client.model.prompt();
    const own = open["AB".indexOf(letter)];
    own?.prompts.push(prompt);
    await own?.terminal.say(prompt);
    await untilWritten(path, prompt);
  }
  for (const { terminal } of open) await terminal.close();
  const lines = fs.readFileSync(path, "utf8").trimEnd().split("\n");
  return { id, path, lines, terminals: open.map(({ prompts }) => prompts) };
}

/** A client writes in batches, which would put the turns of two terminals in another order on each run. */
async function untilWritten(path: string, prompt: string): Promise<void> {
  const isAnswered = () => fs.readFileSync(path, "utf8").split(`":"${prompt}"`).at(-1)?.includes("Reply mark-");
  for (let tries = 0; tries < 100 && !(fs.readFileSync(path, "utf8").includes(prompt) && isAnswered()); tries++)
    await new Promise((resolve) => setTimeout(resolve, 30));
}
