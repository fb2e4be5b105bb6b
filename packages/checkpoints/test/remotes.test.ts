import { describe, expect, test } from "vitest";
import { git } from "../../../test-support/files.js";
import { checkCheckpoints, repairCheckpoints, restoreCheckpoints } from "../src/index.js";
import { amend, at, sample, V1 } from "./stores.js";

const V2 = ["refs/entire/checkpoints/v2/main", "refs/entire/checkpoints/v2/full/current"];
const OWN = "refs/entire/checkpoints/B1/01KX37KN6N0000000000000AB1";
const REVIEW = `${JSON.stringify({ type: "user", uuid: "r", timestamp: "2026-01-01T00:00:00Z", message: { content: "Review." } })}\n`;

const copyOf = (ref, remote) => ref.replace(/^refs\/(heads\/)?/, `refs/remotes/${remote}/`);
const idOf = (root, name) => git(root, "rev-parse", name).trim();
const refsIn = (root, ...patterns) => git(root, "for-each-ref", ...patterns);

/** Adds a review that did not contribute. Its other copies hold the same, so any one of them can go. */
function addReview(root, [main, raw], slot, month) {
  const metadata = { session_id: "review", kind: "agent_review", created_at: `2026-${month}-01T00:00:00Z` };
  amend(root, main, { [`${slot}/metadata.json`]: JSON.stringify(metadata) });
  amend(root, raw ?? main, { [`${slot}/${raw ? "raw_transcript" : "full.jsonl"}`]: REVIEW });
}

/** A clone that has these refs only as two remotes' copies. Git lists `fork` before `origin`, and `upstream` after. */
function withRemotes(root, refs, other) {
  for (const ref of refs) {
    for (const remote of ["origin", other]) git(root, "update-ref", copyOf(ref, remote), ref);
    git(root, "update-ref", "-d", ref);
  }
}

/** Runs check, the preview, the repair twice and restore, which must agree. Gives the preview. */
async function repairFrom(root, refs, remote) {
  const remotes = refsIn(root, "refs/remotes");
  const fixable = async () => (await checkCheckpoints(at(root))).findings.filter(({ fix }) => fix !== "none");
  expect(await fixable()).not.toEqual([]);
  const preview = await repairCheckpoints(at(root));
  const applied = await repairCheckpoints(at(root, { apply: true }));
  expect(applied).toMatchObject({ ok: true, removed: preview.removed, kept: preview.kept });
  for (const ref of refs) {
    const from = idOf(root, copyOf(ref, remote));
    expect([preview.refs.filter((move) => move.ref === ref), idOf(root, `${ref}^`)]).toEqual([
      [{ ref, from, to: null }],
      from,
    ]);
  }
  const repaired = refsIn(root);
  // Their slots have been renumbered.
  const kept = preview.kept.map(({ checkpoint, why }) => ({ checkpoint, why }));
  expect(await repairCheckpoints(at(root, { apply: true }))).toMatchObject({ removed: [], kept });
  expect([refsIn(root), await fixable()]).toEqual([repaired, []]);

  await restoreCheckpoints(at(root, { apply: true }));
  for (const ref of refs) expect(idOf(root, `${ref}^{tree}`)).toBe(idOf(root, `${copyOf(ref, remote)}^{tree}`));
  expect([(await repairCheckpoints(at(root))).removed, refsIn(root, "refs/remotes")]).toEqual([
    preview.removed,
    remotes,
  ]);
  return preview;
}

describe.each(["fork", "upstream"])("with no local ref, and copies from origin and %s", (other) => {
  describe.each([
    ["review-leak", [V1], "16/5a657797c5/"],
    ["v2-split", V2, "e5/0000000001/"],
    ["refs-ulid", [OWN], ""],
  ])("%s", (name, refs, folder) => {
    const of = (remote) => refs.map((ref) => copyOf(ref, remote));

    function clone() {
      const root = sample(name);
      addReview(root, refs, `${folder}4`, "08");
      addReview(root, refs, `${folder}5`, "09");
      withRemotes(root, refs, other);
      return root;
    }

    /** Moves a remote ahead: by a checkpoint that only it has, or in a checkpoint's own ref by a file. */
    function advance(root, remote) {
      if (!folder) return amend(root, of(remote)[0], { [`${remote}.txt`]: "x" });
      const added = `ff/000000000${remote === "origin" ? 1 : 2}/`;
      amend(root, of(remote)[0], { [`${added}metadata.json`]: "{}" });
      addReview(root, of(remote), `${added}0`, "10");
      addReview(root, of(remote), `${added}1`, "11");
    }

    const remoteOnly = ({ kept }) => kept.flatMap(({ why, checkpoint }) => (why === "remote-only" ? checkpoint : []));

    test.each(["origin", other])("the repair starts from %s, which contains the other", async (ahead) => {
      const root = clone();
      advance(root, ahead);
      expect(remoteOnly(await repairFrom(root, refs, ahead))).toEqual([]);
    });

    test("when they have diverged it starts from origin, and what only the other has stays", async () => {
      const root = clone();
      for (const remote of ["origin", other]) advance(root, remote);
      expect(remoteOnly(await repairFrom(root, refs, "origin"))).toEqual(folder ? Array(2).fill("ff0000000002") : []);
    });
  });

  test("both halves of v2 come from one remote, even if only one half has diverged", async () => {
    const root = sample("v2-split");
    addReview(root, V2, "e5/0000000001/4", "08");
    addReview(root, V2, "e5/0000000001/5", "09");
    withRemotes(root, V2, other);
    for (const ref of V2) amend(root, copyOf(ref, other), { "theirs.txt": "x" });
    amend(root, copyOf(V2[0], "origin"), { "ours.txt": "x" });
    await repairFrom(root, V2, "origin");
  });
});
