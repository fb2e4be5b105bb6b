// Above 24 MiB a second thread screens the ledger. It must change no result.
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, tempDir } from "../../../test-support/files.js";
import { row } from "../../../test-support/records.js";
import { APP, execute, HARN } from "./harn.js";

function lineAt(index) {
  const base = { session_id: `s-${index % 59_990}`, notes: (index % 5000 < 50 ? "é" : "x").repeat(700) };
  if (index % 9001 === 0) return `[\n${row(base)}\n]`;
  if (index % 1001 === 0) return "";
  return row(index % 10 === 0 ? { ...base, waves: 3 } : base);
}

test("a large ledger gives the same results with and without the second thread", async () => {
  const { root } = project(Array.from({ length: 60_000 }, (_, index) => lineAt(index)).join("\n"));
  const oneThread = tempDir();
  for (const part of ["bin", "dist"]) fs.cpSync(join(APP, part), join(oneThread, part), { recursive: true });
  fs.rmSync(join(oneThread, "dist/screen-worker.js"));

  const both = async (...args) => {
    const run = (bin) => execute(process.execPath, [bin, "sessions", ...args, "--json"], { cwd: root });
    const [two, one] = [await run(HARN), await run(join(oneThread, "bin/harn.cjs"))];
    expect(two.stdout === one.stdout).toBe(true);
    return two.json;
  };
  expect(await both("check", "--session-id", "s-50003")).toMatchObject({ ok: true, matched: 1, total: 59_934 });
  expect((await both("repair")).duplicate_ids_observed).toHaveLength(9);
  expect(await both("repair", "--salvage")).toMatchObject({ salvage: { recovered: 7 } });
});

test("the screening thread starts from the built app, and clears sound rows", async () => {
  const { ledger } = project(`${row()}\n`.repeat(30_000));
  const { MessageChannel, Worker } = await import("node:worker_threads");
  const { port1, port2 } = new MessageChannel();
  const fd = fs.openSync(ledger, "r");
  const workerData = {
    file: { path: ledger, fd },
    size: fs.fstatSync(fd).size,
    readerAt: new Int32Array(new SharedArrayBuffer(4)),
    port: port2,
  };
  const worker = new Worker(join(APP, "dist/screen-worker.js"), { workerData, transferList: [port2], execArgv: [] });
  const verdict = await new Promise((resolve, reject) => {
    port1.once("message", resolve);
    worker.once("error", reject);
  });
  await worker.terminate();
  fs.closeSync(fd);
  expect([verdict.suspects, verdict.labels.length]).toEqual([[], verdict.lines]);
  expect(verdict.lines).toBeGreaterThan(3000);
});
