import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { jsonl } from "../../../test-support/events.js";
import * as built from "../dist/index.js";
import * as source from "../src/index.js";
import { amend, at, sample, V1 } from "./stores.js";

const prompt = (text) => jsonl([{ type: "user", uuid: text, message: { content: text }, pad: "x".repeat(1_000_000) }]);

test("in a large store exactly the wrong hashes are found, on two threads or one", async () => {
  const [files, wrong] = [{}, []];
  for (let session = 0; session < 24; session++) {
    const [first, other] = [prompt("first"), prompt("other")];
    // It grows, stays, and then starts anew.
    for (const [step, text] of [first, first + other, first + other, other].entries()) {
      const id = `ee${String(session * 10 + step).padStart(10, "0")}`;
      const folder = `ee/${id.slice(2)}`;
      const isWrong = session % 5 === step;
      if (isWrong) wrong.push(id);
      files[`${folder}/metadata.json`] = "{}";
      files[`${folder}/0/metadata.json`] = JSON.stringify({ session_id: `s${session}`, created_at: new Date(step) });
      files[`${folder}/0/full.jsonl`] = text;
      files[`${folder}/0/content_hash.txt`] = `sha256:${hash("sha256", isWrong ? "" : text)}\n`;
    }
  }
  const root = sample("v1-codex");
  amend(root, V1, files);
  // Only the built package has the second thread's file.
  for (const { checkCheckpoints } of [built, source]) {
    const { findings } = await checkCheckpoints(at(root));
    const found = findings.filter(({ code }) => code === "hash_mismatch").flatMap(({ checkpoints }) => checkpoints);
    expect(found.sort()).toEqual(wrong);
  }
});
