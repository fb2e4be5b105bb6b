import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { git, tempDir } from "../../../test-support/files.js";

export const FIXTURES = join(import.meta.dirname, "fixtures");
export const V1 = "refs/heads/entire/checkpoints/v1";

export function sample(name, ...initFlags) {
  const root = tempDir();
  git(root, "init", ...initFlags);
  execFileSync("git", ["fast-import", "--quiet"], {
    cwd: root,
    input: fs.readFileSync(join(FIXTURES, name, "repo.fi")),
  });
  return root;
}

export function at(cwd, changes = {}) {
  return { cwd, env: process.env, ...changes };
}

/** Adds a commit to a ref. A null content deletes. */
export function amend(root, ref, files) {
  const changes = Object.entries(files).map(([path, text]) =>
    text === null ? `D ${path}\n` : `M 100644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`,
  );
  const input = `commit ${ref}\ncommitter t <t@example.com> 1800000000 +0000\ndata 1\nx\nfrom ${ref}^0\n${changes.join("")}`;
  execFileSync("git", ["fast-import", "--quiet"], { cwd: root, input });
}

export function show(root, ref, path) {
  return git(root, "show", `${ref}:${path}`);
}
