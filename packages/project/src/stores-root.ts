import fs from "node:fs";
import { join } from "node:path";
import { ancestorsOf, type Context, firstSet, isWithin } from "./context.js";
import { findProjectRoot } from "./root.js";

export const STORE_MARKERS = [".git", ".orchestrator", ".harnery"];

/** The nearest folder from here up that has stores. An instruction file in a folder below it hides none of them. */
export function holderOfStores(folder: string, home: string | undefined): string | undefined {
  for (const above of ancestorsOf(folder)) {
    if (above !== folder && home && isWithin(above, home)) return undefined;
    if (STORE_MARKERS.some((name) => fs.existsSync(join(above, name)))) return above;
  }
  return undefined;
}

export function projectAround(context: Context): string {
  const root = findProjectRoot(context);
  return holderOfStores(root, firstSet(context, "HOME")) ?? root;
}
