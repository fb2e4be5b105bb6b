import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { tempDir } from "../../../test-support/files.js";
import { earlyExitIn } from "../src/record/early-exit.js";

test.each([
  ["exit 0", 1],
  ["# it's off\n  exit # for now", 2],
  ["true; exit $?", 1],
  ['A=1 exec true "$@" >/dev/null 2>&1', 1],
  ["if false; then\n  exit 1\nfi\nexit 0", 4],
  ["case a in\n  b) exit;;\n  (c) exit;;\nesac\nexit", 5],
  ["f() {\n  exit\n}\nexit", 4],
  ['a="$(dirname "$0")"\nexec true', 2],
  ["cat <<'E'\nit's\nE\nexit", 4],
  ["false && exit 0"],
  ["true ||\n  # why\n  exit 0"],
  ["(true) ||\n  exit 0"],
  ["true || \\\n  exit 0"],
  ["true || {\n  echo\n  exit 1\n}"],
  ["if false\nthen\nexit\nfi"],
  ["while false; do\nexit\ndone"],
  ["case a in\nexit) ;;\nb | exit)\nexit\n;;\nesac"],
  ["f()\n{\nexit\n}"],
  ["(\nexit\n)"],
  ["a=$(\n(true)\nexit\n)"],
  ["exit | cat"],
  ["exec true &"],
  ["exec 2>&1 </dev/null 3> log"],
  ["cat <<-E\nexit\n\tE"],
  ["echo 'a\nexit\n' \"\nexit\n\" exit # ; exit"],
])("%j ends on line %s, as sh agrees", (script, line = undefined) => {
  expect(earlyExitIn(`${script}\n`)).toBe(line);
  const { stdout } = spawnSync("sh", ["-c", `${script}\necho reached`], { cwd: tempDir(), encoding: "utf8" });
  expect(stdout.includes("reached")).toBe(line === undefined);
});

test.each(["function f {\nexit\n}\n", "exec > >(tee log) 2>&1\n", "exec &>log\n", "exec {fd}>lock\n"])(
  "bash goes on after %j",
  (script) => {
    expect(earlyExitIn(script)).toBeUndefined();
  },
);
