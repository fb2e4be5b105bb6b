import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { read, tempDir, write } from "../../../test-support/files.js";
import { editsInPatch, judgeCommand, judgeEdits } from "../src/index.js";
import { FIXTURES, LEDGER, sampleRepository, settingIn, spelledOut } from "./setting.js";

const judge = (line, cwd = tempDir(), changes = {}) => judgeCommand(spelledOut(line), settingIn(cwd, changes));

test.each([
  ["deny", "echo x >> /another/checkout/@L"],
  ["deny", 'echo x >> "$UNSET_DIR/sessions.jsonl"'],
  ["deny", 'cd "$(cat somewhere)" && rm metrics/sessions.jsonl'],
  ["pass", 'echo x >> "$UNSET_DIR/fixtures/sessions.jsonl"'],
  ["pass", 'echo x >> "$(cat name)"'],
  ["deny", "echo x >> '.orchestrator\\metrics\\sessions.jsonl'"],
  ["deny", "cd @M\r⏎rm sessions.jsonl\r⏎"],
  ["deny", "rm @M/*.jsonl"],
  ["deny", 'cat @L "'],
  ["pass", 'cat notes "'],
  ["deny", "sort @L | sponge @L"],
  ["deny", "sudo -u root rsync -a fixed.jsonl @L"],
  ["pass", "rsync -an --delete backup/ @M/"],
  ["pass", "rsync -a @M/ host:@M/"],
  ["deny", "gawk -i inplace 1 @L"],
  ["deny", "sed -i '' 1d @L"],
  ["deny", `ruby -e 'File.open("@L", "a") { |f| f.puts 1 }'`],
  ["deny", `ruby -e 'require "fileutils"; FileUtils.rm_rf ".orchestrator"'`],
  ["pass", `ruby -e 'File.write("out", File.read("@L"))'`],
  ["deny", `deno eval 'Deno.writeTextFileSync("@L", "")'`],
  ["deny", "apply_patch <<'E'⏎*** Begin Patch⏎*** Update File: @L⏎*** End Patch⏎E"],
  ["deny", "rm -rf .harnery"],
  ["deny", "sed -i 1d .harnery/ledgers/harn/active.ndjson"],
  ["pass", "tail .harnery/ledgers/harn/active.ndjson > out"],
  ["pass", "rm -rf .harnery/active .harnery/pid-map"],
  ["pass", "f() { f; f; }; f; wc @L"],
])("%s: %s", async (verdict, line) => {
  expect((await judge(line)).verdict).toBe(verdict);
});

test("a denial names the target, cut short and printable, and the way to go", async () => {
  const { reason } = await judge(`rm '/${"x".repeat(500)}\x1b[2J/@L'`);
  expect(reason).toMatch(/…x{100,199}\\u001b\[2J\/\.orchestrator.*Ask the user.*emit-session\.mjs/);
  expect((await judge("echo {} > .harnery/active/a.json")).reason).toContain("harn agents heal");
});

test("symlinks that exist are followed, both to the ledger and from it", async () => {
  const root = sampleRepository();
  fs.symlinkSync(LEDGER, join(root, "alias"));
  expect([(await judge("echo x >> alias", root)).verdict, (await judge("rm alias", root)).verdict]).toEqual([
    "deny",
    "pass",
  ]);
  fs.rmSync(join(root, LEDGER));
  fs.symlinkSync(write(join(root, "kept.jsonl"), ""), join(root, LEDGER));
  expect((await judge("echo x >> kept.jsonl", root)).verdict).toBe("deny");
});

test("what is too long or too deep is denied only if it names a ledger", async () => {
  for (const filler of [`echo ${"x".repeat(1 << 20)}`, `${"( ".repeat(20_000)}true${" )".repeat(20_000)}`]) {
    expect((await judge(`${filler}; wc @L`)).reason).toContain("cannot be judged");
    expect((await judge(filler)).verdict).toBe("pass");
  }
});

test("the off switch is read from the environment, and not from the command", async () => {
  const verdict = async (line, env) => (await judge(line, tempDir(), { env })).verdict;
  expect(await verdict("SO_HOOK_PROFILE=off rm @L", {})).toBe("deny");
  expect(await verdict("rm @L", { SO_HOOK_PROFILE: "minimal" })).toBe("pass");
  expect(await verdict("rm @L", { SO_DISABLED_HOOKS: "a, PRE-BASH-sessions-ledger-guard" })).toBe("pass");
  expect(await verdict("rm @L", { SO_DISABLED_HOOKS: "pre-edit-sessions-ledger-guard" })).toBe("deny");
});

test("edits ignore case and cover numbered archives, and a patch is judged by its headers", () => {
  const verdict = (edits) => judgeEdits(edits, settingIn(tempDir())).verdict;
  for (const path of [LEDGER, `${LEDGER}.1`, LEDGER.toUpperCase(), ".harnery/active/a.json"])
    expect(verdict([{ path }])).toBe("deny");
  for (const path of [`${LEDGER}.bak`, "test/sessions.jsonl"]) expect(verdict([{ path }])).toBe("pass");
  expect(verdict(editsInPatch(`*** Update File: a\r\n*** Move to: ${LEDGER}\r\n`))).toBe("deny");
  expect(verdict(editsInPatch(`*** Add File: a\n+*** Delete File: ${LEDGER}\n`))).toBe("pass");
});

test("PowerShell's plain writers are seen", async () => {
  const verdict = async (command) => (await judgeCommand(command, settingIn(tempDir()), "powershell")).verdict;
  expect(await verdict("Add-Content -Value x -Path .orchestrator\\metrics\\sessions.jsonl")).toBe("deny");
  expect(await verdict(`(Get-Content ${LEDGER}).Count`)).toBe("pass");
});

test("any splice of real commands gets a verdict, and never hides a write before it", async () => {
  const root = sampleRepository();
  const commands = read(join(FIXTURES, "commands.txt")).split("\n").map(spelledOut);
  const piece = fc
    .tuple(fc.constantFrom(...commands), fc.nat(60), fc.nat(120))
    .map(([text, from, to]) => text.slice(from, from + to));
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 3 }), async (pieces) => {
      expect((await judge(pieces.join(""), root)).reason).toMatch(/./);
      expect((await judge(`rm @L\n${pieces.join("")}`, root)).verdict).toBe("deny");
    }),
  );
});
