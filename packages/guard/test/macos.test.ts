import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { git, read, tempDir, write } from "../../../test-support/files.js";
import { judgeCommand, judgeEdits } from "../src/index.js";
import { LEDGER, sampleRepository, settingIn, spelledOut } from "./setting.js";

const verdictIn = async (root, line, changes = {}) =>
  (await judgeCommand(spelledOut(line), settingIn(root, changes))).verdict;

const HAS_ZSH = spawnSync("zsh", ["-fc", ""]).status === 0;
const REDIRECTIONS = ">! >>! >>| >&! >&| >>& >>&! >>&| &>! &>| &>>! &>>| 1>!".split(" ");

test.each([
  ...REDIRECTIONS.flatMap((operator) => [
    ["deny", `echo x ${operator} @L`],
    ["deny", `echo x ${operator}@L`],
    ["pass", `cat @L ${operator} copy`],
  ]),
  ["deny", "eval 'echo x >! @L'"],
  ["deny", "echo \\>|tee @L"],
  ["pass", "grep -c '>!' @L 2>&1|cat"],
  ["deny", "noglob rm @L"],
  ["deny", "nocorrect noglob rm @L"],
  ["deny", "true; - rm @L"],
  ["deny", "noglob cd @M; rm sessions.jsonl"],
  ["deny", "noglob find . -name *.jsonl -delete"],
  ["pass", "noglob rm -f backup/*.jsonl"],
  ["pass", "nocorrect wc @L"],
  ["deny", "=rm @L"],
  ["deny", "repeat 1 rm @L"],
  ["pass", "echo noglob rm @L"],
])("zsh, which confirms it where it is installed: %s %s", async (verdict, line) => {
  const root = sampleRepository();
  const content = () => (fs.existsSync(join(root, LEDGER)) ? read(join(root, LEDGER)) : undefined);
  const before = content();
  expect(await verdictIn(root, line)).toBe(verdict);
  if (!HAS_ZSH) return;
  spawnSync("zsh", ["-fc", spelledOut(line)], { cwd: root, stdio: "ignore" });
  expect(content() === before ? "pass" : "deny").toBe(verdict);
});

test.each([
  ["deny", "sed -I '' 1d @L"],
  ["deny", "sed -I.bak -e 1d @L"],
  ["deny", "sed -E -I .bak 1d @L"],
  ["pass", "sed -I '' 's#a#@L#' docs/notes.md"],
  ["deny", "ditto fixed.jsonl @L"],
  ["deny", "ditto --norsrc backup @M"],
  ["deny", "ditto backup/sessions.jsonl @M"],
  ["deny", "ditto -xk backup.zip .orchestrator"],
  ["deny", "ditto -c -k docs @L"],
  ["pass", "ditto docs @M"],
  ["pass", "ditto @M backup"],
  ["pass", "ditto -c -k --keepParent .orchestrator backup.zip"],
  ["pass", "ditto -xk tools.zip ."],
  ["deny", "echo @L | xargs -J % mv % backup"],
  ["deny", "echo fixed.jsonl | xargs -J% cp % @L"],
  ["deny", "echo @L | xargs -J % rm"],
  ["pass", "echo @L | xargs -J % cp % backup"],
  ["deny", "echo @L | xargs -R 1 -S 999 -I % rm %"],
  ["deny", "find -E @M -regex '.*/(sessions|events)\\.jsonl' -delete"],
  ["pass", "find -x backup -name '*.jsonl' -delete"],
  ["deny", "caffeinate -t 60 arch -arm64 rm @L"],
  ["deny", "/opt/homebrew/bin/grm -rf .orchestrator"],
  ["deny", "gtruncate -s 0 @L"],
  ["deny", "gecho x | gtee -a @L"],
  ["deny", "gdd if=/dev/null of=@L"],
  ["deny", "gshred @L"],
  ["deny", "gunlink @L"],
  ["deny", "gln -sf fixed.jsonl @L"],
  ["deny", "ginstall fixed.jsonl @L"],
  ["deny", "gsort -o @L @L"],
  ["deny", "gfind . -name 'sessions.*' | gxargs gtimeout 5 genv gsed -i 1d"],
  ["deny", "ggrep -rl s1 . | gxargs grm"],
  ["deny", "gmv @L backup"],
  ["deny", "gcp fixed.jsonl @L"],
  ["deny", "gnutar xf backup/metrics.tar @L"],
  ["pass", "gcat @L | gsort | gtee copy"],
  ["pass", 'grm -r "$(gmktemp -d)/.orchestrator"'],
])("the tools of macOS: %s %s", async (verdict, line) => {
  expect(await verdictIn(sampleRepository(), line)).toBe(verdict);
});

test("zsh's ** reaches transcripts at any depth", async () => {
  const HOME = tempDir();
  write(join(HOME, ".claude/projects/app/one.jsonl"), "");
  write(join(HOME, ".claude/projects/app/memory/MEMORY.md"), "");
  const verdict = (line) => verdictIn(HOME, line, { env: { HOME } });
  expect([await verdict("rm ~/.claude/**/*.jsonl"), await verdict("rm ~/.claude/**/*.md")]).toEqual(["deny", "pass"]);
});

/** Makes the disk look to this process as that of macOS does. */
function ignoreCase() {
  const { readdirSync, existsSync } = fs;
  const stored = (path) =>
    path.split("/").reduce((folder, name) => {
      const names = existsSync(`${folder}/.`) ? readdirSync(`${folder}/`) : [];
      return `${folder}/${names.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name}`;
    });
  for (const name of ["statSync", "lstatSync", "readdirSync"]) {
    const real = fs[name];
    vi.spyOn(fs, name).mockImplementation((path, ...rest) => real(stored(path), ...rest));
  }
}

afterEach(() => vi.restoreAllMocks());

test("another letter case counts exactly where the disk ignores case", async ({ skip }) => {
  const [root, HOME] = [sampleRepository(), join(tempDir(), "Me")];
  skip(fs.existsSync(join(root, "DOCS")), "this disk ignores case");
  write(join(HOME, ".claude/projects/app/one.jsonl"), "");
  git(root, "update-ref", "refs/entire/checkpoints/v2/main", "HEAD");
  const changes = { env: { ...process.env, HOME } };
  const lines = [
    "echo x >> .orchestrator/metrics/Sessions.JSONL",
    "rm -r .Orchestrator",
    "cd .ORCHESTRATOR/Metrics && rm *.jsonl",
    "find .Orchestrator -type f -delete",
    "cp backup/sessions.jsonl .Orchestrator/Metrics/",
    "rsync -a --delete docs/ .Orchestrator/",
    "rm -r ~/.Claude",
    "rm ~/../me/.claude/Projects/app/one.jsonl",
    "rm -r .GIT/Refs",
  ];
  const verdicts = async () => [
    ...(await Promise.all(lines.map((line) => verdictIn(root, line, changes)))),
    judgeEdits([{ path: "~/.CLAUDE/projects/app/one.jsonl" }], settingIn(root, changes)).verdict,
  ];
  // A folder of its own here, whatever its name.
  write(join(root, ".Orchestrator/Metrics/other"), "");
  expect(await verdicts()).toEqual(Array(lines.length + 1).fill("pass"));
  fs.rmSync(join(root, ".Orchestrator"), { recursive: true });
  ignoreCase();
  expect(await verdicts()).toEqual(Array(lines.length + 1).fill("deny"));
  expect(await verdictIn(root, "echo x > ~/.Claude/Projects/app/Memory/a.txt; rm -r Docs", changes)).toBe("pass");
});
