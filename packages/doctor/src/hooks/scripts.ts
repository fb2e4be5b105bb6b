import fs from "node:fs";
import { dirname, join } from "node:path";
import { explainSystemError, HarnError } from "@ledger/findings";
import { orNothing, readIfReadable, replaceFile } from "@ledger/jsonl";
import { isWithin, realPlaceOf } from "@ledger/project";
import { SCRIPTS, scriptFor, stateOf } from "./script-text.js";

export interface ProjectScript {
  path: string;
  verb: string;
  state: ReturnType<typeof stateOf> | "absent" | "outside";
}

export function scriptsIn(root: string): ProjectScript[] {
  const folder = join(root, "scripts");
  const isInside = isWithin(realPlaceOf(root), realPlaceOf(folder));
  return Object.entries(SCRIPTS).map(([name, verb]) => {
    const path = join(folder, name);
    return { path, verb, state: isInside ? examine(path, verb) : "outside" };
  });
}

export function isOurs({ state }: ProjectScript): boolean {
  return state !== "absent" && state !== "foreign" && state !== "outside";
}

export function installScript({ path, verb, state }: ProjectScript, { dryRun }: { dryRun: boolean }) {
  if (state === "outside")
    throw new HarnError("bad_target", `${path} was not written: its folder links out of the project`);
  if (state === "foreign") throw new HarnError("bad_target", `${path} was left alone: harn did not write it`);
  if (state === "edited") return { path, action: "edited" };
  if (state === "current" || state === "newer") return { path, action: "unchanged" };
  if (!dryRun) replaceFile(path, scriptFor(verb));
  return { path, action: state === "absent" ? "created" : "updated" };
}

/** The script must be ours. Its folder goes with the last file in it. */
export function removeScript({ path, state }: ProjectScript, { dryRun }: { dryRun: boolean }) {
  if (state === "edited") return { path, action: "edited" };
  if (dryRun) return { path, action: "removed" };
  const folder = dirname(path);
  try {
    fs.rmSync(path, { force: true });
    if (fs.lstatSync(folder).isDirectory() && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
  } catch (error) {
    throw explainSystemError(error, `remove ${path}`);
  }
  return { path, action: "removed" };
}

/** A link, or a file that cannot be read, is someone else's. */
function examine(path: string, verb: string): ProjectScript["state"] {
  const stats = orNothing(() => fs.lstatSync(path));
  if (!stats) return "absent";
  return stats.isFile() ? stateOf(readIfReadable(path) ?? "", verb) : "foreign";
}
