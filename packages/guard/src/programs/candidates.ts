import { join } from "node:path";
import { namesIn } from "../disk.js";
import { locate } from "../files.js";
import { areaOf } from "../protected.js";
import type { Call } from "./call.js";

/**
 * What a walk from `start` would meet that matters, parents first, as steps from it: the protected files, their
 * neighbours, and the folders on the way. The rest of the tree is never read.
 */
export function candidatesBelow(start: string, { cwd, files }: Call): string[] {
  const folder = files.follow(locate(cwd, start));
  const found = new Set([""]);
  const addTree = (steps: string) => {
    found.add(steps);
    for (const name of namesIn(join(folder, steps))) addTree(join(steps, name));
  };
  if (areaOf(folder)) addTree("");
  for (const { area, steps } of files.below(folder, { anyProject: true })) {
    const names = steps.split("/");
    for (let depth = 1; depth <= names.length; depth++) found.add(names.slice(0, depth).join("/"));
    if (area.isFolder) addTree(steps);
    else for (const name of namesIn(join(folder, steps, ".."))) found.add(join(steps, "..", name));
  }
  return [...found];
}

/** As a walking program prints it. */
export function spell(start: string, steps: string): string {
  return steps === "" ? start : `${start.replace(/\/$/, "")}/${steps}`;
}
