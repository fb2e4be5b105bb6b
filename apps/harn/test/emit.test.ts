import { join } from "node:path";
import { expect, test } from "vitest";
import { project, read, write } from "../../../test-support/files.js";
import { lines, row } from "../../../test-support/records.js";
import { script, sessions, shell } from "./harn.js";

test("a record comes from --entry or from stdin, as an editor saves it", async () => {
  const { root, ledger } = project("");
  const record = row({ schema_version: 2 });
  expect((await script("emit-session.mjs", ["--entry", record], { cwd: root })).json).toMatchObject({
    action: "appended",
    path: ledger,
  });
  write(join(root, "record.json"), `\ufeff${JSON.stringify(JSON.parse(record), null, 2).replaceAll("\n", "\r\n")}`);
  expect(
    (
      await shell(
        "harn sessions emit --json < record.json && harn sessions emit --file other.jsonl < record.json >&2",
        { cwd: root },
      )
    ).status,
  ).toBe(0);
  expect([read(ledger), read(join(root, "other.jsonl"))]).toEqual([lines(record, record), lines(record)]);
});

test("an invalid record is exit 1 with every fault, bad input is exit 2, and neither writes", async () => {
  const { root, metrics, ledger } = project("");
  const { status, stdout, stderr } = await sessions("emit", root, "--entry", row({ waves: 3, session_id: undefined }));
  expect([status, stdout, stderr.split("\n").slice(1)]).toEqual([
    1,
    "",
    ["  session_id is missing", "  waves must be an array, not 3", ""],
  ]);
  for (const line of [
    "harn sessions emit </dev/null",
    "echo '{' | harn sessions emit",
    "printf '\"\\351\"' | harn sessions emit",
  ]) {
    expect(await shell(line, { cwd: root })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^harn: the record is [^\n]+\n$/),
    });
  }
  expect((await sessions("emit", root, "--entry", row(), "--file", metrics)).status).toBe(2);
  expect(read(ledger)).toBe("");
});
