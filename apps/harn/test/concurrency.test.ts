import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { project, read } from "../../../test-support/files.js";
import { lines, row } from "../../../test-support/records.js";
import { sessions } from "./harn.js";

const DAMAGED = lines(row({ waves: 3 }), row()).repeat(2000);

/** Appends as live writers do, without a lock, until its stdin ends. Some rows stall between open and write. */
const APPENDER = `const fs = require("node:fs");
  const [ledger, name, template] = process.argv.slice(1);
  let count = 0;
  let stopped = false;
  process.stdin.resume().on("end", () => { stopped = true; });
  (async () => {
    while (!stopped) {
      const fd = fs.openSync(ledger, "a");
      if (count % 5 === 0) await new Promise((resolve) => setTimeout(resolve, 3));
      fs.writeSync(fd, template.replace("ID", name + "-" + count++) + "\\n");
      fs.closeSync(fd);
      if (count === 1) console.error("started");
    }
    console.log(count);
  })();`;

test("no row of three live writers is lost, torn or doubled by repairs, salvages and restores", async () => {
  const { root, ledger } = project(DAMAGED);
  const writers = ["a", "b", "c"].map((name) => {
    const child = spawn(process.execPath, ["-e", APPENDER, ledger, name, row({ session_id: "live-ID" })]);
    return { name, child, count: text(child.stdout) };
  });
  await Promise.all(writers.map(({ child }) => once(child.stderr, "data")));
  let carried = 0;
  try {
    for (const [verb, ...flags] of [["repair"], ["restore"], ["repair", "--salvage"], ["restore"], ["repair"]]) {
      const { status, stderr, json } = await sessions(verb, root, "--apply", "--json", ...flags);
      expect([status, stderr]).toEqual([0, ""]);
      carried += json.kept_lines ?? 0;
    }
  } finally {
    for (const { child } of writers) child.stdin.end();
  }

  const expected = [];
  for (const { name, count } of writers)
    expected.push(...Array.from({ length: Number(await count) }, (_, n) => `live-${name}-${n}`));
  const ids = read(ledger)
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line).session_id);
  expect(ids.slice(4000).sort().join() === expected.sort().join()).toBe(true);
  expect(carried).toBeGreaterThan(0);
  expect((await sessions("check", root)).status).toBe(0);
});

test("of repairs started at once, one repairs, and the others find nothing or are refused", async () => {
  const { root, ledger } = project(DAMAGED);
  const runs = await Promise.all([1, 2, 3, 4].map(() => sessions("repair", root, "--apply", "--json")));
  const outcomes = runs.map(({ json }) => json.code ?? json.repaired);
  expect(outcomes.filter((outcome) => outcome !== 0 && outcome !== "locked")).toEqual([2000]);
  const backups = runs.flatMap(({ json }) => json.backup_path ?? []);
  expect(new Set(backups).size).toBe(backups.length);
  expect(read(ledger).match(/_waves_raw/g)).toHaveLength(2000);
});
