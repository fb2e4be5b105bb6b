import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, read, snapshot, tempDir, write } from "../../../test-support/files.js";
import { blame, checkCheckpoints, explainSession, listCheckpoints } from "../src/index.js";
import { amend, at, FIXTURES, sample, V1 } from "./stores.js";

function checkedOut(name) {
  const root = sample(name);
  git(root, "reset", "--hard");
  return root;
}

const idsOf = ({ sessions }) => sessions.map(({ session_id }) => session_id.slice(0, 13));

test.each(fs.readdirSync(FIXTURES))("%s: each commit gets the sessions that the sample expects", async (name) => {
  const root = checkedOut(name);
  const before = snapshot(root);
  const { commits } = await blame(`${git(root, "rev-list", "--max-parents=0", "HEAD").trim()}..HEAD`, at(root));
  const rows = read(join(FIXTURES, name, "expected.tsv"))
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t"));
  expect(commits.length).toBeGreaterThan(0);
  for (const { commit, sessions } of commits) {
    const message = git(root, "log", "-1", "--format=%B", commit);
    const authors = rows.filter((row) => message.includes(row[0]) && row.includes("contributed")).map((row) => row[2]);
    const found = sessions.filter(({ verdict }) => verdict === "contributed").map(({ session_id }) => session_id);
    expect([message, found.sort()]).toEqual([message, [...new Set(authors)].sort()]);
  }
  expect(snapshot(root)).toEqual(before);
});

test("a commit has only its own prompt, a range has each once, and reviews stand apart", async () => {
  const root = checkedOut("review-leak");
  expect(await blame("HEAD~2", at(root))).toMatchObject({
    commit: git(root, "rev-parse", "HEAD~2").trim(),
    sessions: [{ agent: "Pi", verdict: "contributed", reason: "edited", prompts: ["Update the docs."] }],
    reviewed_by: [expect.stringMatching(/^019ee087-16ab/), expect.stringMatching(/^019ee087-16f3/)],
  });
  expect(await blame("HEAD", at(root))).toMatchObject({ sessions: [], commits: [{ source: "entire" }] });
  const { sessions } = await blame("HEAD~13..", at(root));
  expect(sessions.map(({ prompts }) => prompts.length)).toEqual([9, 2]);
  expect(sessions[0].prompts.filter((prompt) => prompt === "continue")).toHaveLength(3);
});

test("a line is followed from a subfolder and through a rename, and an uncommitted one has no author", async () => {
  const root = checkedOut("review-leak");
  git(root, "mv", "src/m8.ts", 'src/a "b".ts');
  git(root, "commit", "-m", "Rename");
  fs.appendFileSync(join(root, 'src/a "b".ts'), "by hand\n");
  const ask = (what) => blame(what, at(join(root, "src")));
  expect((await ask('a "b".ts:1')).sessions).toMatchObject([{ wrote_line: true, prompts: ["Update the docs."] }]);
  expect(await ask('../src/a "b".ts')).toMatchObject({
    kind: "file",
    uncommitted_lines: 1,
    sessions: [{ agent: "Pi" }],
  });
  const last = read(join(root, 'src/a "b".ts')).trimEnd().split("\n").length;
  expect(await ask(`a "b".ts:${last}`)).toMatchObject({ commit: null, sessions: [], uncommitted_lines: 1 });
  await expect(ask('a "b".ts:99')).rejects.toThrow(/has only \d+ lines/);
  for (const word of ["missing.ts", "--all", "HEAD..nowhere"]) await expect(ask(word)).rejects.toThrow("is no commit");
});

test("what is not known is said to be unknown", async () => {
  const root = checkedOut("review-leak");
  git(root, "commit", "--allow-empty", "-m", "By hand");
  git(root, "commit", "--allow-empty", "-m", "Lost\n\nEntire-Checkpoint: 00000000dead");
  expect((await blame("HEAD~2..HEAD", at(root))).commits).toMatchObject([
    { source: null, sessions: [], gaps: [expect.stringContaining("00000000dead, which is not in this clone")] },
    { source: null, sessions: [], gaps: [] },
  ]);
  const transcripts = git(root, "ls-tree", "-r", "--name-only", V1).match(/.*full\.jsonl/g);
  amend(root, V1, Object.fromEntries(transcripts.map((path) => [path, null])));
  expect((await blame("HEAD~4", at(root))).sessions).toContainEqual(
    expect.objectContaining({ agent: "Pi", verdict: "unknown", prompts: null }),
  );
});

test("a squash gets the sessions of all its trailers", async () => {
  const root = checkedOut("review-leak");
  const messages = git(root, "log", "--format=%B", "-13");
  git(root, "reset", "--soft", "HEAD~13");
  git(root, "commit", "-m", messages);
  expect(idsOf(await blame("HEAD", at(root))).sort()).toEqual(["019ee088-250c", "019ee116-f0f0"]);
  expect(idsOf(await blame("src/m3.ts:1", at(root)))).toEqual(["019ee116-f0f0"]);
});

test("a commit with a pasted trailer is reported, and credits no one", async () => {
  const root = checkedOut("review-leak");
  const message = git(root, "log", "-1", "--format=%B", "HEAD~2");
  git(root, "add", write(join(root, "other.ts"), "by hand"));
  git(root, "commit", "-m", message);
  expect((await blame("HEAD", at(root))).commits).toMatchObject([{ source: null, sessions: [] }]);
  expect(idsOf(await blame("HEAD~3", at(root)))).toEqual(["019ee116-f0f0"]);
  const shared = (await checkCheckpoints(at(root))).findings.filter(({ code }) => code === "shared_checkpoint_id");
  expect(shared).toMatchObject([{ subject: /Checkpoint: (\w+)/.exec(message)[1] }]);
});

test("explain takes a commit, or an agent that has one session", async () => {
  const root = checkedOut("review-leak");
  expect((await explainSession("HEAD~2", at(root))).session_id).toMatch(/^019ee116/);
  await expect(explainSession("pi", at(root))).rejects.toThrow("stands for 2 sessions");
  expect((await explainSession("gemini", at(sample("v1-other-agents")))).agent).toBe("Gemini CLI");
});

test("a session in two slots has one verdict in the counts", async () => {
  const root = sample("v1-early-claude");
  const { counts, summary } = await checkCheckpoints(at(root));
  expect([counts.links, counts.contributed + counts.not_contributed + counts.unknown]).toEqual([5, 4]);
  expect(summary).toContain("1 repeated");
});

test("a git that is too old is named as the cause", async () => {
  const script = write(join(tempDir(), "git"), '#!/bin/sh\n[ "$1" != version ] || echo "git version 2.30.2"\n');
  fs.chmodSync(script, 0o755);
  const env = { PATH: join(script, "..") };
  await expect(listCheckpoints(at(sample("v1-codex"), { env }))).rejects.toThrow("needs git 2.33 or later");
});
