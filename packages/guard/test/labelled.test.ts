import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { read, snapshot } from "../../../test-support/files.js";
import { judgeCommand } from "../src/index.js";
import { FIXTURES, LEDGER, sampleRepository, settingIn, spelledOut } from "./setting.js";

const linesIn = (name) => read(join(FIXTURES, name)).trimEnd().split("\n");

test("no labelled command is missed or falsely denied, and judging writes nothing", async () => {
  const root = sampleRepository();
  const before = snapshot(root);
  const cases = linesIn("cases.jsonl").map((line) => JSON.parse(line));
  const wrong = [];
  for (const { command, writes, kind } of cases) {
    const { verdict } = await judgeCommand(command, settingIn(root));
    if (kind !== "opaque" && (verdict === "deny") !== writes) wrong.push(command);
  }
  expect([cases.length, wrong]).toEqual([116, []]);
  expect(snapshot(root)).toEqual(before);
});

// Bash gives the label: each command is judged, and then run in a repository of its own.
test.for(linesIn("commands.txt"))("is denied exactly if it changes the ledger: %s", async (line, { skip }) => {
  const root = sampleRepository();
  const command = spelledOut(line);
  const content = () => (fs.existsSync(join(root, LEDGER)) ? read(join(root, LEDGER)) : undefined);
  const before = content();
  const { verdict } = await judgeCommand(command, settingIn(root));
  // The pipe makes it wait for a process substitution, which outlives bash.
  const { status } = spawnSync("bash", ["-c", command], {
    cwd: root,
    stdio: ["ignore", "ignore", "pipe"],
    timeout: 20_000,
  });
  skip(status === 127, "this machine lacks one of its programs");
  expect(verdict).toBe(content() === before ? "pass" : "deny");
});
