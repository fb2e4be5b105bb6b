import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { git, read, repository, tempDir } from "../../../test-support/files.js";
import { judgeCommand, judgeEdits } from "../src/index.js";
import { FIXTURES, settingIn } from "./setting.js";

const BRANCH = "entire/checkpoints/v1";
const REF = "refs/entire/checkpoints/ab/0123456789ab";
const REFS = [`refs/heads/${BRANCH}`, REF, "refs/harn/shared"];
const template = tempDir();

// Each checkpoint ref has a history of its own, and another in the remote, so that a forced update loses one.
beforeAll(() => {
  const root = repository(join(template, "work"));
  git(template, "init", "--bare", "origin.git");
  git(root, "remote", "add", "origin", "../origin.git");
  git(root, "config", "user.name", "test");
  git(root, "config", "user.email", "test@example.com");
  for (const name of ["topic", "entire/abc1234-def567"]) git(root, "branch", name);
  for (const side of ["remote", "local"]) {
    for (const ref of REFS) git(root, "update-ref", "-d", ref);
    for (const ref of REFS) git(root, "update-ref", ref, git(root, "commit-tree", "-m", side, "HEAD^{tree}").trim());
    if (side === "remote") git(root, "push", "-u", "origin", "main", "topic", ...REFS);
  }
});

function checkout() {
  const folder = tempDir();
  fs.cpSync(template, folder, { recursive: true });
  return join(folder, "work");
}

const verdictIn = async (root, command) => (await judgeCommand(command, settingIn(root))).verdict;

// Git gives the label: each command is judged, and then run in a clone and a remote of its own.
test.for(read(join(FIXTURES, "ref-commands.txt")).trimEnd().split("\n"))(
  "is denied exactly if it changes a checkpoint ref: %s",
  async (line) => {
    const root = checkout();
    const command = line.replaceAll("@B", BRANCH).replaceAll("@R", REF);
    const tips = () =>
      [".git", "../origin.git"].map(
        (store) => spawnSync("git", ["--git-dir", store, "show-ref", ...REFS], { cwd: root, encoding: "utf8" }).stdout,
      );
    const before = tips().join();
    const verdict = await verdictIn(root, command);
    const { status } = spawnSync("bash", ["-c", command], { cwd: root, stdio: "ignore" });
    expect([status, verdict]).toEqual([0, tips().join() === before ? "pass" : "deny"]);
  },
);

test("a push or a fetch that git would refuse to lose history by passes", async () => {
  const root = checkout();
  for (const command of [
    `git push origin ${BRANCH} refs/harn/shared:refs/harn/records/a1 'refs/entire/*:refs/entire/*'`,
    "git push --all",
    `git fetch origin ${BRANCH}:${BRANCH} 'refs/entire/*:refs/entire/*'`,
    "git fetch origin 'refs/harn/records/*:refs/harn/records/*'",
  ])
    expect(await verdictIn(root, command), command).toBe("pass");
});

test("a rebase of the checkpoint branch is denied, and one of another onto it is not", async () => {
  const root = checkout();
  expect([
    await verdictIn(root, `git rebase main ${BRANCH}`),
    await verdictIn(root, `git rebase ${BRANCH} topic`),
  ]).toEqual(["deny", "pass"]);
});

test("a sweep over all refs is denied only where there are checkpoints, packed or not", async () => {
  const [plain, packed] = [repository(), checkout()];
  for (const root of [plain, packed]) git(root, "pack-refs", "--all");
  for (const command of [
    "git push --mirror",
    "git push -f --all",
    "git fetch origin '+refs/*:refs/*'",
    "git filter-repo --path src",
    "rm -rf .git",
    "rm .git/packed-refs",
  ])
    expect([await verdictIn(plain, command), await verdictIn(packed, command)], command).toEqual(["pass", "deny"]);
});

test("the branch that is already checked out counts, and so does an edit tool", async () => {
  const root = checkout();
  git(root, "switch", BRANCH);
  expect([await verdictIn(root, "git reset HEAD~1"), await verdictIn(root, "git reset a.txt")]).toEqual([
    "deny",
    "pass",
  ]);
  expect(judgeEdits([{ path: `.git/${REF}` }], settingIn(root)).verdict).toBe("deny");
});

test("a denial names the ref, and tells the agent to ask", async () => {
  const { reason } = await judgeCommand(`git branch -D ${BRANCH}`, settingIn(tempDir()));
  expect(reason).toMatch(/refs\/heads\/entire\/checkpoints\/v1, .*Ask the user.*harn checkpoints check/);
});
