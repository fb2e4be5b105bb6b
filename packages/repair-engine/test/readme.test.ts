import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, read, write } from "../../../test-support/files.js";
import { lines, row } from "../../../test-support/records.js";

const PACKAGE = join(import.meta.dirname, "..");
const examples = [...read(join(PACKAGE, "README.md")).matchAll(/```js\n(.*?)```\n\n```text\n(.*?)```/gs)];

test("the README has its examples", () => {
  expect(examples).toHaveLength(2);
});

test.each(examples.map(([, code, output]) => ({ code, output })))(
  "example %# prints what the README says",
  ({ code, output }) => {
    const { root } = project(lines(row(), row({ waves: 3 })));
    fs.mkdirSync(join(root, "node_modules/@ledger"), { recursive: true });
    fs.symlinkSync(PACKAGE, join(root, "node_modules/@ledger/repair-engine"));
    const script = write(join(root, "example.mjs"), code);
    expect(execFileSync(process.execPath, [script], { cwd: root, encoding: "utf8" })).toBe(output);
  },
);
