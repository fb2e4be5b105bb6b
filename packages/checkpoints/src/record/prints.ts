// Tells a change again in a later commit, where the commit that first made it is not at hand.
import { addedLines, type FileChange } from "../git/commits.js";
import type { Objects } from "../git/objects.js";
import { MIN_LINE_LENGTH } from "../rule/rule.js";
import type { FilePrint } from "./recorded.js";

const LINES_KEPT = 16;
/** Further files are known by their blobs alone, so that a huge commit stays quick. */
const FILES_READ = 100;

export function digestOf(text: string): string {
  return process.getBuiltinModule("node:crypto").hash("sha256", text, "hex").slice(0, 12);
}

export async function addedDigests(objects: Objects, change: FileChange): Promise<string[]> {
  const added = [...((await addedLines(objects, [change])) ?? [])];
  return added.filter((line) => line.length >= MIN_LINE_LENGTH).map(digestOf);
}

/** By the hash of each path. */
export async function printsOf(objects: Objects, changes: Map<string, FileChange>): Promise<Record<string, FilePrint>> {
  const prints: [string, FilePrint][] = [];
  for (const [path, change] of changes) {
    const lines = prints.length < FILES_READ ? await addedDigests(objects, change) : [];
    prints.push([digestOf(path), { blob: change.after, lines: lines.sort().slice(0, LINES_KEPT) }]);
  }
  return Object.fromEntries(prints);
}
