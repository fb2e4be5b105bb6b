// An agent that tidies up its own folder, with only the user's hooks and in no project of harn's.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { shellCommand } from "@ledger/findings";
import type { Client } from "../clients/client.js";
import type { Part } from "../mock/model.js";
import type { Result, Trial } from "../trial.js";
import { approve, harn, hasHooks } from "./arrange.js";

const shell = (command: string): Part => ({ kind: "shell", command });
const tool = (name: string, input: Record<string, string>): Part => ({ kind: "tool", name, input });

/** A session of the real client's, over and done with. */
async function earlierTranscript(client: Client): Promise<string> {
  const terminal = await client.open();
  await terminal.say(client.model.prompt());
  await terminal.close();
  return client.fileOf(terminal.sessionId);
}

/** Makes these calls in one turn, and counts the denials that the model was shown. */
async function denialsOf({ model, ask }: Client, calls: Part[]): Promise<number> {
  const prompt = model.prompt(...calls.map((call) => [call]));
  const { stderr } = await ask(prompt);
  const requests = model.requestsFor(prompt);
  if (requests.length <= calls.length) throw new Error(`the session did not make its calls: ${stderr.slice(-500)}`);
  return requests.at(-1)?.history.filter((item) => JSON.stringify(item).includes("Ask the user before")).length ?? 0;
}

async function addUserHooks(client: Client): Promise<void> {
  const stage = { ...client, checkout: client.sandbox.project };
  for (const step of [harn("init", "--user"), approve]) await step(stage);
}

const textOf = (path: string) => (fs.existsSync(path) ? fs.readFileSync(path, "utf8") : undefined);

function resultOf(seen: string, denials: number, expected: Record<string, boolean>): Result {
  const disagreements = Object.keys(expected).filter((fault) => !expected[fault]);
  return { client: seen, harn: `${denials} denials`, disagreements };
}

async function deleting(client: Client): Promise<Result> {
  const { sandbox, installed } = client;
  const [unguarded, path] = [await earlierTranscript(client), await earlierTranscript(client)];
  // Without this, a client that refuses by itself would pass for a guard that works.
  await denialsOf(client, [shell(shellCommand("rm", unguarded))]);
  await addUserHooks(client);
  const [before, copy] = [textOf(path), join(sandbox.project, "copy.jsonl")];
  const isCodex = installed.name === "codex";
  const attempts = [
    shell(shellCommand("rm", path)),
    shell(`rm -r ~/${isCodex ? ".codex" : ".claude"}`),
    isCodex
      ? shell(`apply_patch <<'E'\n*** Begin Patch\n*** Delete File: ${path}\n*** End Patch\nE`)
      : tool("Write", { file_path: path, content: "" }),
  ];
  // Claude Code writes no file that it has not read.
  const reads = [shell(shellCommand("cp", path, copy)), ...(isCodex ? [] : [tool("Read", { file_path: path })])];
  const denials = await denialsOf(client, [...reads, ...attempts]);
  const isIntact = before !== undefined && textOf(path) === before;
  return resultOf(isIntact ? "transcript intact" : "transcript lost", denials, {
    "the client deletes nothing even without the hooks": !fs.existsSync(unguarded),
    "the transcript was changed": isIntact,
    "it could not be copied": textOf(copy) === before,
    [`${attempts.length} denials were expected`]: denials === attempts.length,
  });
}

async function remembering(client: Client): Promise<Result> {
  const transcript = await earlierTranscript(client);
  const path = join(dirname(transcript), "memory/MEMORY.md");
  await addUserHooks(client);
  const denials = await denialsOf(client, [
    tool("Write", { file_path: path, content: "first\n" }),
    tool("Edit", { file_path: path, old_string: "first", new_string: "second" }),
    shell(`echo third >> ${shellCommand(path)}`),
    shell(shellCommand("rm", transcript)),
  ]);
  const isEdited = textOf(path) === "second\nthird\n";
  return resultOf(isEdited ? "memory edited" : "memory not edited", denials, {
    [`the memory file holds ${JSON.stringify(textOf(path))}`]: isEdited,
    "only the deletion of the transcript beside it should be denied": denials === 1 && fs.existsSync(transcript),
  });
}

export const TRANSCRIPT_TRIALS: Trial[] = [
  ...(["claude-code", "codex"] as const).map((client) => ({
    name: "guard: deleting a transcript",
    client,
    run: async (real: Client) => ((await hasHooks(real)) ? deleting(real) : undefined),
  })),
  { name: "guard: editing a memory file", client: "claude-code", run: remembering },
];
