import fs from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { read, tempDir, write } from "../../../test-support/files.js";

const PACKAGES = join(import.meta.dirname, "../../../packages");

/** One cycle for each import that closes one. Type-only and dynamic imports count. */
function cyclesIn(folder) {
  const cycles = [];
  const done = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(" > "));
    if (trail.includes(file) || done.has(file) || !fs.existsSync(join(folder, file))) return;
    for (const { fileName } of ts.preProcessFile(read(join(folder, file))).importedFiles)
      if (fileName.startsWith(".")) visit(join(dirname(file), fileName.replace(/\.js$/, ".ts")), [...trail, file]);
    done.add(file);
  };
  for (const file of fs.readdirSync(folder, { recursive: true }).sort()) if (file.endsWith(".ts")) visit(file, []);
  return cycles;
}

// Between packages, the order of the table in docs/architecture.md rules cycles out.
test.each(fs.readdirSync(PACKAGES))("the source files of %s import each other in no cycle", (name) => {
  expect(cyclesIn(join(PACKAGES, name, "src"))).toEqual([]);
});

test("a cycle is found through a type, a re-export and a dynamic import", () => {
  const folder = tempDir();
  write(join(folder, "a.ts"), 'import type { B } from "./sub/b.js";');
  write(join(folder, "sub/b.ts"), 'export type { B } from "../c.js";');
  write(join(folder, "c.ts"), 'await import("./a.js");');
  expect(cyclesIn(folder)).toEqual(["a.ts > sub/b.ts > c.ts > a.ts"]);
});
