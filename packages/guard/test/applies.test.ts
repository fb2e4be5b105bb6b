import { describe, expect, test } from "vitest";
import { tempDir } from "../../../test-support/files.js";
import { judgeCommand } from "../src/index.js";
import { settingIn } from "./setting.js";

const judge = (command) => judgeCommand(command, settingIn(tempDir()));

const LAUNCHERS = [
  "harn",
  "./node_modules/.bin/harn",
  "node --no-warnings apps/harn/bin/harn.cjs",
  "npx --yes @ledger/harn@latest",
  "pnpm exec harn",
  "pnpm dlx @ledger/harn",
  "yarn harn",
  "npm exec harn --",
  "npm start -s --",
  "npm --prefix explain run start --",
  "npm start --dry-run --",
  "cd x && sudo env A=1 timeout 5 harn",
  "direnv exec . harn",
  "$HARN_BIN",
  'node "$HARN_BIN"',
];

describe.each([
  ["sessions repair", "--apply"],
  ["sessions restore", "--apply"],
  ["sessions backfill", "--apply"],
  ["transcripts repair", "--apply"],
  ["transcripts restore", "--apply"],
  ["transcripts revive ID", "--apply"],
  ["transcripts move OLD NEW", "--apply"],
  ["transcripts forget ID", "--apply"],
  ["transcripts secrets", "--all --apply"],
  ["prune --keep", "--apply"],
  ["checkpoints repair", "--apply"],
  ["checkpoints restore", "--apply"],
  ["ledger-v3 recover", "--approval-record-id me --yes"],
  ["repair", "--apply"],
  ["undo", "--apply"],
  ["prune", "--apply"],
])("harn %s %s", (command, flags) => {
  test("is denied under any launcher, and the denial names the preview", async () => {
    for (const launcher of LAUNCHERS) {
      const { verdict, reason } = await judge(`${launcher} ${command} ${flags}`);
      expect([verdict, reason.split(/previews it: /)[1]], launcher).toEqual(["deny", `harn ${command}`]);
      expect(reason).toContain("Ask the user");
    }
  });

  test("passes as a preview, as help and when it is only explained", async () => {
    const line = `${command} ${flags}`;
    const harmless = [command, `${line} --dry-run`, `${line} --help`, `${line} -h`, `guard explain 'harn ${line}'`];
    for (const launcher of LAUNCHERS)
      for (const words of [...harmless, `guard explain -- harn ${line}`])
        expect((await judge(`${launcher} ${words}`)).verdict, `${launcher} ${words}`).toBe("pass");
  });
});

test.each([
  ["harn repair explain --apply", "repair"],
  ["harn repair guard explain --apply", "repair"],
  ["harn repair sessions --apply", "repair"],
  ["harn repair --apply sessions repair", "repair"],
  ["harn repair ../harn prune --apply", "repair"],
  ["harn prune sessions restore --apply", "prune"],
  ["harn undo explain --apply", "undo"],
  ["harn transcripts repair explain --apply", "transcripts repair"],
  ["bash -c 'ls | xargs harn repair --apply'", "repair"],
])("an argument does not hide the command: %s", async (line, command) => {
  expect((await judge(line)).reason.split("previews it: ")[1]).toBe(`harn ${command}`);
});

test("a denial says when nothing could take the command back", async () => {
  for (const line of ["transcripts forget a --apply", "transcripts secrets --apply", "prune --apply --keep"])
    expect((await judge(`harn ${line}`)).reason).toContain("for good");
  expect((await judge("harn transcripts revive a --apply")).reason).not.toContain("for good");
});

test.each([
  "harn history",
  "harn transcripts keep --all",
  "harn transcripts list --all",
  "harn accept repair",
  "harn doctor repair",
  "harn help repair --apply",
  "npx --yes harn ledger-v3 recover",
  "npm prune --apply",
  "pnpm prune --apply",
  "pnpm --filter harn prune --apply",
  "npm --prefix ../harn prune --apply",
  "npm $FLAGS prune --apply",
  "npm run repair -- --apply",
  "node tool.js repair --apply",
  "other $FLAGS undo --apply",
  "other start repair --apply",
  "other checkpoints repair --apply",
  "echo harn repair --apply",
])("%s passes", async (line) => {
  expect((await judge(line)).verdict).toBe("pass");
});
