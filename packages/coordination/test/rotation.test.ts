import fs from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { read, write } from "../../../test-support/files.js";
import { ledgerStatus as withThread } from "../dist/index.js";
import { coordinated } from "./project.js";

/** Each long path is a row of 3 MB, so three fill the ledger. */
async function fill({ hook }, count, from = 0) {
  for (let at = from; at < from + count; at++)
    await hook("s", "UserPromptSubmit", { transcript_path: `/${at}${"x".repeat(3e6)}` });
}

const segmentsOf = ({ ledger }) =>
  fs.readdirSync(dirname(ledger)).flatMap((name) => (name.startsWith("segment-") ? join(dirname(ledger), name) : []));

test("a full ledger is sealed, and its chain and sessions go on", async () => {
  const project = await coordinated();
  await fill(project, 6);
  await project.hook("s", "Stop");
  const text =
    segmentsOf(project)
      .map((path) => gunzipSync(fs.readFileSync(path)))
      .join("") + read(project.ledger);
  const rows = text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect([segmentsOf(project).length, fs.statSync(project.ledger).size < 2000]).toEqual([2, true]);
  expect(rows.slice(1).map(({ seq, prev }) => [seq, prev])).toEqual(
    rows.slice(0, -1).map(({ seq, hash }) => [seq + 1, hash]),
  );
  expect(await project.status()).toMatchObject({ state: "active", events: rows.length, live_sessions: 1 });
  expect((await project.trace("s")).entries[0].event_type).toBe("session.started");
  expect(JSON.parse(read(join(project.ledger, "../head.json"))).version).toBe(2);
});

test.each(["the ledger was replaced", "the head was written"])(
  "a rotation that died before %s leaves a valid chain",
  async (step) => {
    const project = await coordinated();
    await fill(project, 3);
    const rows = gunzipSync(fs.readFileSync(segmentsOf(project)[0]));
    const { seq, hash } = JSON.parse(rows.toString().trimEnd().split("\n").at(-1));
    write(join(project.ledger, "../head.json"), JSON.stringify({ version: 2, seq, hash, bytes: rows.length }));
    if (step.includes("ledger")) write(project.ledger, rows);
    expect((await project.status()).state).toBe("active");
    await project.hook("s", "Stop");
    expect([(await project.status()).state, segmentsOf(project).length]).toEqual(["active", 1]);
    expect((await project.trace("s")).entries.at(-1).event_type).toBe("turn.completed");
  },
);

test.each([
  [
    "edited",
    "row_hash_mismatch",
    (path) => write(path, gzipSync(String(gunzipSync(fs.readFileSync(path))).replace("/4x", "/5x"))),
  ],
  ["cut short", "segment_unreadable", (path) => fs.truncateSync(path, 100)],
  ["deleted", "chain_broken", (path) => fs.rmSync(path)],
])("a segment that was %s is damage, and is recovered from", async (_, code, spoil) => {
  const project = await coordinated();
  await fill(project, 6);
  spoil(segmentsOf(project)[1]);
  expect(await project.status()).toMatchObject({ state: "invalid", diagnostic: { code } });
  expect((await project.recover("test")).receipt.carried).toMatchObject([{ instance_id: "s" }]);
  await project.hook("s", "Stop");
  expect([(await project.status()).state, await project.live()]).toEqual(["active", ["s"]]);
});

// Only the built package has the thread's file beside it.
test("the thread that unpacks segments ahead changes no verdict", async () => {
  const project = await coordinated();
  await fill(project, 9);
  const path = segmentsOf(project)[2];
  const sound = fs.readFileSync(path);
  const edited = gzipSync(String(gunzipSync(sound)).replace("/7x", "/8x"));
  const codes = [];
  for (const bytes of [sound, edited, sound.subarray(0, 100)]) {
    write(path, bytes);
    const status = await withThread({ cwd: project.root, env: {} });
    expect(status).toEqual(await project.status());
    codes.push(status.diagnostic?.code);
  }
  expect(codes).toEqual([undefined, "row_hash_mismatch", "segment_unreadable"]);
});
