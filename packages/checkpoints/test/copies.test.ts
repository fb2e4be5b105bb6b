import { hash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonl } from "../../../test-support/events.js";
import { git, tempDir } from "../../../test-support/files.js";
import * as built from "../dist/index.js";
import * as source from "../src/index.js";
import { amend, at, V1 } from "./stores.js";

const prompt = (text, padding = 0) =>
  jsonl([{ type: "user", uuid: text, message: { content: text }, pad: "x".repeat(padding) }]);

/** Stores each session's copies in turn. Every third has a wrong hash. */
function storeOf(sessions, ...initFlags) {
  const [root, files, wrong] = [tempDir(), {}, []];
  let count = 0;
  for (const [session, copies] of sessions.entries()) {
    for (const text of copies) {
      const folder = `ee/${String(++count).padStart(10, "0")}`;
      if (count % 3 === 0) wrong.push(folder.replace("/", ""));
      files[`${folder}/metadata.json`] = "{}";
      files[`${folder}/0/metadata.json`] = JSON.stringify({ session_id: `s${session}`, created_at: new Date(count) });
      files[`${folder}/0/full.jsonl`] = text;
      files[`${folder}/0/content_hash.txt`] = `sha256:${hash("sha256", count % 3 === 0 ? "?" : text)}\n`;
    }
  }
  git(root, "init", "-b", V1.replace("refs/heads/", ""), ...initFlags);
  git(root, "commit", "--allow-empty", "-m", "empty");
  amend(root, V1, files);
  return { root, wrong };
}

async function mismatchesIn(root, { checkCheckpoints }) {
  const { findings } = await checkCheckpoints(at(root));
  return findings.flatMap(({ code, checkpoints }) => (code === "hash_mismatch" ? checkpoints : [])).sort();
}

test("in a large store exactly the wrong hashes are found, on two threads or one", async () => {
  const [first, other] = [prompt("first", 1e6), prompt("other", 1e6)];
  const document = JSON.stringify({ messages: [], pad: "x".repeat(1e6) });
  const shapes = [
    [first, first + other, first + other, other],
    [first, first + other],
    [first, other + first],
    [document, `${document}\n`],
  ];
  const { root, wrong } = storeOf(Array(12).fill(shapes).flat());
  // Only the built package has the second thread's file.
  for (const library of [built, source]) expect(await mismatchesIn(root, library)).toEqual(wrong);
});

test("every copy is read as it is stored, whether or not it is the start of a later one", async () => {
  const copy = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 3 });
  const growing = copy.map((texts) => texts.map((_, at) => texts.slice(0, at + 1)));
  const session = fc.oneof(growing, fc.array(copy, { minLength: 1, maxLength: 3 }));
  await fc.assert(
    fc.asyncProperty(fc.array(session, { minLength: 4 }), fc.constantFrom("sha1", "sha256"), async (sessions, ids) => {
      const stored = sessions.map((copies) => copies.map((texts) => texts.map((text) => prompt(text)).join("")));
      const { root, wrong } = storeOf(stored, `--object-format=${ids}`);
      expect(await mismatchesIn(root, source)).toEqual(wrong);
    }),
    { numRuns: 20 },
  );
});
