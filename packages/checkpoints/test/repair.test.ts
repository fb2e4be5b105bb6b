import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, snapshot, tempDir, write } from "../../../test-support/files.js";
import { checkCheckpoints, listCheckpoints, repairCheckpoints, restoreCheckpoints, sessionLog } from "../src/index.js";
import { amend, at, FIXTURES, sample, show, V1 } from "./stores.js";

const repair = (root) => repairCheckpoints(at(root, { apply: true }));
const restore = (root) => restoreCheckpoints(at(root, { apply: true }));
const trees = (root) => git(root, "for-each-ref", "--format=%(refname) %(tree)");

async function logsOf(root) {
  const ids = new Set(
    (await listCheckpoints(at(root))).checkpoints.flatMap(({ links }) => links.map((link) => link.session_id)),
  );
  return Promise.all(
    [...ids].sort().map(async (id) => (await sessionLog(id, at(root))).messages.map(({ text }) => text)),
  );
}

test.each(fs.readdirSync(FIXTURES))(
  "%s: no message or author is lost, a second repair changes nothing, and restore undoes it",
  async (name) => {
    const root = sample(name);
    const authors = async () => (await listCheckpoints(at(root))).checkpoints.map(({ session_ids }) => session_ids);
    const [files, before, logs, credited] = [snapshot(root), trees(root), await logsOf(root), await authors()];
    const preview = await repairCheckpoints(at(root));
    expect(snapshot(root)).toEqual(files);
    expect((await repair(root)).removed).toEqual(preview.removed);
    expect([await logsOf(root), await authors()]).toEqual([logs, credited]);
    const repaired = git(root, "for-each-ref");
    expect([(await repair(root)).removed, git(root, "for-each-ref")]).toEqual([[], repaired]);
    await restore(root);
    expect([trees(root), (await restore(root)).repair]).toEqual([before, null]);
    git(root, "fsck", "--strict");
  },
);

test("the leak is one new commit, with slots renumbered, totals summed and unknown fields kept", async () => {
  const root = sample("review-leak");
  const path = "16/5a657797c5";
  amend(root, V1, {
    [`${path}/metadata.json`]: show(root, V1, `${path}/metadata.json`).replace("{", '{"future": 12345678901234567890,'),
  });
  const [tip, work] = [git(root, "rev-parse", V1), show(root, V1, `${path}/2/full.jsonl`)];
  expect((await repair(root)).removed).toHaveLength(23);
  expect([git(root, "rev-parse", `${V1}^`), show(root, V1, `${path}/0/full.jsonl`)]).toEqual([tip, work]);
  const summary = show(root, V1, `${path}/metadata.json`);
  expect(summary).toContain("12345678901234567890");
  expect(JSON.parse(summary)).toMatchObject({
    has_review: false,
    checkpoints_count: 1,
    token_usage: { input_tokens: 100 },
    sessions: [{ metadata: `/${path}/0/metadata.json`, transcript: `/${path}/0/full.jsonl` }],
  });
  expect((await checkCheckpoints(at(root))).findings.filter(({ fix }) => fix !== "none")).toEqual([]);
});

test.each([
  [
    "refs-ulid",
    "",
    ["refs/entire/checkpoints/B1/01KX37KN6N0000000000000AB1"],
    ["refs/entire/checkpoints/D2/01KX37RQ9T0000000000000CD2"],
  ],
  [
    "v2-split",
    "e5/000000000?/",
    ...Array(2).fill(["refs/entire/checkpoints/v2/main", "refs/entire/checkpoints/v2/full/current"]),
  ],
])("%s is repaired in each of its refs", async (name, folder, ...refsOfEach) => {
  const root = sample(name);
  const review = `${JSON.stringify({ type: "user", uuid: "r", timestamp: "2026-01-01T00:00:00Z", message: { content: "Review." } })}\n`;
  for (const [index, [main, raw]] of refsOfEach.entries()) {
    const slot = `${folder.replace("?", index + 1)}4`;
    const created_at = `2026-0${index + 8}-01T00:00:00Z`;
    amend(root, main, {
      [`${slot}/metadata.json`]: JSON.stringify({ session_id: "review", kind: "agent_review", created_at }),
    });
    amend(root, raw ?? main, { [`${slot}/${raw ? "raw_transcript" : "full.jsonl"}`]: review });
  }
  const before = trees(root);
  const [, raw] = refsOfEach[0];
  if (raw) {
    const tip = git(root, "rev-parse", raw).trim();
    git(root, "update-ref", "-d", raw);
    expect((await repair(root)).removed).toEqual([]);
    git(root, "update-ref", raw, tip);
  }
  expect(await repair(root)).toMatchObject({ removed: [{ session_id: "review" }], kept: [{ why: "only-copy" }] });
  expect((await checkCheckpoints(at(root))).findings).toMatchObject([{ code: "review_attached", severity: "note" }]);
  await restore(root);
  expect(trees(root)).toBe(before);
});

test("in a clone it starts the local branch, and leaves the remote's alone", async () => {
  const [origin, root] = [sample("review-leak"), tempDir()];
  git(root, "clone", origin, ".");
  const theirs = trees(origin);
  await repair(root);
  expect(git(root, "rev-parse", `${V1}^`)).toBe(git(root, "rev-parse", "origin/entire/checkpoints/v1"));
  expect([(await repair(root)).removed, trees(origin)]).toEqual([[], theirs]);
});

test("restore keeps later checkpoints, and refuses if a repaired one has changed", async () => {
  const root = sample("review-leak");
  await repair(root);
  amend(root, V1, { "ff/0000000001/metadata.json": "{}" });
  await restore(root);
  expect(show(root, V1, "ff/0000000001/metadata.json")).toBe("{}");
  await repair(root);
  amend(root, V1, { "16/5a657797c5/0/prompt.txt": "later" });
  await expect(restore(root)).rejects.toMatchObject({ code: "bad_target" });
});

test("a ref that moves meanwhile is not overwritten, and a checked-out one is refused", async () => {
  const root = sample("review-leak");
  let moved = "";
  const onProgress = () => {
    if (!moved) amend(root, V1, { "ff/0000000001/metadata.json": "{}" });
    moved = git(root, "rev-parse", V1);
  };
  await expect(repairCheckpoints(at(root, { apply: true, onProgress }))).rejects.toMatchObject({
    code: "file_changed",
  });
  expect(git(root, "rev-parse", V1)).toBe(moved);
  write(join(root, ".git/HEAD"), `ref: ${V1}\n`);
  await expect(repair(root)).rejects.toThrow("checked out");
});

test.each([
  ["a line that is no message", "0/full.jsonl", '{"type":"event_msg","payload":{"type":"exited_review_mode"}}\n'],
  ["a file of an unknown kind", "0/assets/a.png", "picture"],
])("a link with the only copy of %s stays", async (_what, name, text) => {
  const root = sample("review-leak");
  const path = `bd/1c44b23f1c/${name}`;
  const content = (name.endsWith("jsonl") ? show(root, V1, path) : "") + text;
  amend(root, V1, { [path]: content });
  await repair(root);
  expect(show(root, V1, path)).toBe(content);
});

test("without the commits, the files that an author edited stay on record although only a leak listed them", async () => {
  const root = sample("review-leak");
  for (const ref of git(root, "for-each-ref", "--format=%(refname)").trim().split("\n"))
    if (ref !== V1) git(root, "update-ref", "-d", ref);
  const path = "bd/1c44b23f1c/2/metadata.json";
  amend(root, V1, { [path]: JSON.stringify({ ...JSON.parse(show(root, V1, path)), files_touched: [] }) });
  await repair(root);
  const { checkpoints } = await listCheckpoints(at(root));
  expect(checkpoints.find(({ id }) => id === "bd1c44b23f1c").links).toMatchObject([{ reason: "edited" }]);
});
