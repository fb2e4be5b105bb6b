import { join } from "node:path";
import { expect, test } from "vitest";
import { event, history, jsonl, started, stub, uuid } from "../../../test-support/events.js";
import { tempDir, write } from "../../../test-support/files.js";
import { takeCensus } from "../src/index.js";

const record = (type, content) => ({ type, uuid: type, parentUuid: null, sessionId: uuid(1), message: { content } });
const call = (name) => record("assistant", [{ type: "tool_use", id: "toolu_1", name, input: {} }]);
const EXIT = record("user", "<command-name>/exit</command-name>");
const FRESH = [started(1)];
const RESUMED = [started(1, { native_source: "resume" })];

async function classes(events, transcript, file = `projects/-app/${uuid(1)}.jsonl`) {
  const { root } = history([stub(1)], { "events.jsonl": events });
  const home = tempDir();
  if (transcript) write(join(home, file), jsonl(transcript));
  const context = { cwd: root, env: { HOME: home, CLAUDE_CONFIG_DIR: home, CODEX_HOME: home } };
  const verdict = async (transcripts) => {
    const [found] = (await takeCensus({ repoRoot: root, stubs: true, transcripts })).abandoned.stubs;
    return `${found.class} by ${found.source}`;
  };
  return [await verdict(undefined), await verdict(context)];
}

test.each([
  ["a cut-off turn", FRESH, [call("Bash")], "empty by join", "conversation by transcript"],
  ["a subagent", FRESH, [call("Task")], "empty by join", "dispatched by transcript"],
  ["only a command of the client", RESUMED, [EXIT], "unmeasured by join", "empty by transcript"],
  ["a prompt", RESUMED, [record("user", "hello")], "unmeasured by join", "conversation by transcript"],
  ["no transcript", RESUMED, undefined, "unmeasured by join", "unmeasured by join"],
  [
    "nothing but a line that cannot be read",
    RESUMED,
    [EXIT, '{"type":"us'],
    "unmeasured by join",
    "unmeasured by join",
  ],
  [
    "less than the events show",
    [...FRESH, event(1, "agent.stopped")],
    [EXIT],
    "dispatched by join",
    "dispatched by transcript",
  ],
])("a transcript with %s", async (_name, events, transcript, without, withIt) => {
  expect(await classes(events, transcript)).toEqual([without, withIt]);
});

test("a Codex rollout decides too", async () => {
  const rollout = [
    { timestamp: "2026-04-07T10:00:00Z", type: "session_meta", payload: { id: uuid(1), cwd: "/app" } },
    {
      timestamp: "2026-04-07T10:01:00Z",
      type: "response_item",
      payload: { type: "function_call", name: "shell", call_id: "c1", arguments: "{}" },
    },
  ];
  const file = `sessions/2026/04/07/rollout-2026-04-07T10-00-00-${uuid(1)}.jsonl`;
  expect(await classes(FRESH, rollout, file)).toEqual(["empty by join", "conversation by transcript"]);
});
