import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { tempDir } from "../../../test-support/files.js";

export const LEDGER = ".orchestrator/metrics/sessions.jsonl";
export const FIXTURES = join(import.meta.dirname, "fixtures");

let template = "";

/** A repository whose ledger is tracked and has one uncommitted row. */
export function sampleRepository() {
  if (!template) {
    template = join(tempDir(), "repo");
    execFileSync("bash", [join(FIXTURES, "repository.sh"), template]);
  }
  const root = join(tempDir(), "repo");
  fs.cpSync(template, root, { recursive: true });
  return root;
}

export function settingIn(cwd, changes = {}) {
  return { cwd, commandCwd: cwd, env: process.env, scripts: "/opt/harn/scripts", ...changes };
}

/** `@L` is the ledger, `@M` its folder, and `⏎` a line break. */
export function spelledOut(line) {
  return line.replaceAll("@L", LEDGER).replaceAll("@M", ".orchestrator/metrics").replaceAll("⏎", "\n");
}
