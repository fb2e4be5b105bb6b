import fs from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "..");

/** The folders of the packages that are published. */
export const WORKSPACES = ["packages", "apps"].flatMap((group) =>
  fs.readdirSync(join(ROOT, group)).map((name) => `${group}/${name}`),
);

export function manifestIn(root: string, file: string): Record<string, unknown> {
  return JSON.parse(fs.readFileSync(join(root, file), "utf8"));
}

export function updateManifest(file: string, changes: Record<string, unknown>): void {
  fs.writeFileSync(join(ROOT, file), `${JSON.stringify({ ...manifestIn(ROOT, file), ...changes }, null, 2)}\n`);
}
