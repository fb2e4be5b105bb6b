import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, read, repository, snapshot, tempDir } from "../../../test-support/files.js";
import { checkCheckpoints, explainSession, listCheckpoints, sessionLog } from "../src/index.js";
import { amend, at, FIXTURES, sample, V1 } from "./stores.js";

const PROMPTS = {
  "refs-ulid": [2],
  "review-leak": [1, 1, 2, 9],
  "v1-claude-turns": [3, 1, 3],
  "v1-codex": [2, 1, 1, 0],
  "v1-early-claude": [2, 2, 1],
  "v1-other-agents": [2, 2, 2],
  "v2-split": [2],
};

const verdictsIn = async (root) =>
  (await listCheckpoints(at(root))).checkpoints
    .flatMap(({ id, links }) =>
      links.map((link) => [id, link.slot, link.session_id, link.verdict, link.reason].join("\t")),
    )
    .sort();
const expectedIn = (name) =>
  read(join(FIXTURES, name, "expected.tsv"))
    .trimEnd()
    .split("\n")
    .slice(1)
    .sort();
const codesIn = async (root, options) =>
  (await checkCheckpoints(at(root, options))).findings.map(({ code }) => code).sort();

test.each(fs.readdirSync(FIXTURES))(
  "%s gives its verdicts and prompt counts in a bare repository, which stays as it is",
  async (name) => {
    const root = sample(name, "--bare");
    const before = snapshot(root);
    expect(await verdictsIn(root)).toEqual(expectedIn(name));
    const ids = [...new Set(expectedIn(name).map((line) => line.split("\t")[2]))].sort();
    const logs = await Promise.all(ids.map((id) => sessionLog(id, at(root))));
    expect(logs.map(({ messages }) => messages.filter(({ kind }) => kind === "prompt").length)).toEqual(PROMPTS[name]);
    for (const { messages } of logs) expect(new Set(messages.map(({ id }) => id)).size).toBe(messages.length);
    expect(snapshot(root)).toEqual(before);
  },
);

test("a review is no author, and its leak, repeats and twin are explained", async () => {
  const root = sample("review-leak");
  const { checkpoints } = await listCheckpoints(at(root));
  expect(
    checkpoints
      .map(({ session_ids, reviewed_by }) => `${session_ids.length}${reviewed_by.length}`)
      .sort()
      .join(" "),
  ).toBe(`02 02${" 12".repeat(11)}`);
  expect(await explainSession("019ee087-16f3…", at(root))).toMatchObject({
    review: true,
    listed_in: 13,
    authored: 0,
    nominal_owner_of: 2,
    twins: [{ session_id: expect.stringContaining("16ab"), gap_ms: 72 }],
    others: [{ agent: "Pi", checkpoints: 2 }, { checkpoints: 9 }],
    prompts: { joined: 13, merged: 1 },
  });
  await expect(sessionLog("019ee087", at(root))).rejects.toThrow("starts 2 session ids");
});

test.each([
  ["review-leak", ["review_as_author", "review_as_author", "twin_sessions"]],
  ["v1-claude-turns", ["dangling_trailer", "leaked_link", "leaked_link"]],
  ["v1-early-claude", ["hash_mismatch", "repeated_slot"]],
  ["v1-codex", ["leaked_link", "review_as_author"]],
  ["v1-other-agents", []],
  ["v2-split", []],
  ["refs-ulid", []],
])("check on %s finds %j", async (name, codes) => {
  expect(await codesIn(sample(name))).toEqual(codes);
});

test("--since looks only at later commits", async () => {
  const root = sample("v1-claude-turns");
  const [commit] = (await listCheckpoints(at(root))).checkpoints.find(({ id }) => id.endsWith("05")).commits;
  expect(await codesIn(root, { since: `${commit}^` })).toContain("leaked_link");
  expect(await codesIn(root, { since: commit })).not.toContain("leaked_link");
  await expect(codesIn(root, { since: "nowhere" })).rejects.toMatchObject({ code: "bad_argument" });
});

test("a clone is read through its remote-tracking refs, and one without a store gets a fetch line that works", async () => {
  const clone = (name) => {
    const root = tempDir();
    git(root, "clone", sample(name), ".");
    return root;
  };
  expect(await verdictsIn(clone("v1-codex"))).toEqual(expectedIn("v1-codex"));
  const root = clone("refs-ulid");
  const { fetch } = await listCheckpoints(at(root));
  git(root, ...fetch.replaceAll("'", "").split(" ").slice(1));
  expect(await verdictsIn(root)).toEqual(expectedIn("refs-ulid"));
  expect(await checkCheckpoints(at(repository()))).toMatchObject({ ok: true, findings: [] });
});

test.each(["blob:limit=900", "blob:none", "tree:0"])(
  "a clone filtered by %s is unchecked, and nothing is fetched",
  async (filter) => {
    const [origin, root] = [sample("review-leak"), tempDir()];
    git(origin, "config", "uploadpack.allowFilter", "true");
    git(root, "clone", "--no-checkout", `--filter=${filter}`, `file://${origin}`, ".");
    const before = snapshot(root);
    const { ok, findings } = await checkCheckpoints(at(root));
    const codes = findings.map(({ code }) => code).filter((code) => code !== "review_as_author");
    expect([ok, codes]).toEqual([false, ["checkpoint_unchecked"]]);
    expect(snapshot(root)).toEqual(before);
  },
);

test("a damaged checkpoint is a finding, and the rest go on", async () => {
  const root = sample("v1-other-agents");
  amend(root, V1, {
    "d4/0000000101/0/metadata.json": "{",
    "d4/0000000202/metadata.json": null,
    "d4/0000000302/0/full.jsonl": "junk",
  });
  expect((await codesIn(root)).filter((code) => code === "damaged_checkpoint")).toHaveLength(3);
  expect((await verdictsIn(root)).filter((line) => line.includes("\tcontributed"))).toHaveLength(4);
});
