import fs from "node:fs";
import { type Context, isExecutable, runGit } from "@ledger/project";
import { BLOCK, canFindHarn, exitBeforeBlock, isRewritable, locateGitHook, textOf } from "./git-hook-place.js";

export interface GitHookFault {
  /** All but `in_husky_stub` keep commits from being recorded. That one will, once husky has run again. */
  cause: "turned_off" | "missing" | "not_executable" | "unreachable" | "no_harn" | "no_husky_stub" | "in_husky_stub";
  path: string;
  /** For `turned_off`: which of git's configs does so, such as `local` or `global`. */
  scope?: string;
  /** For `unreachable`: the line of the `exit` or `exec`, and whether installing again would refuse this file. */
  line?: number;
  isLeftAlone?: boolean;
}

/** Why a commit made here would not be recorded. Undefined if it would be, and outside a repository. Writes nothing. */
export function gitHookFault(context: Context): GitHookFault | undefined {
  const place = locateGitHook(context);
  if (!place) return undefined;
  const { path, usualPath, huskyStub, isOff } = place;
  if (isOff) {
    const [scope = "local"] = runGit(["config", "--show-scope", "core.hooksPath"], context).output.split(/\s/);
    return { cause: "turned_off", path: usualPath, scope };
  }
  const blockIn = (file: string) => BLOCK.exec(textOf(file) ?? "")?.[0];
  const run = huskyStub ?? path;
  const block = blockIn(path) ?? blockIn(run);
  if (!block) return { cause: "missing", path };
  if (!fs.existsSync(run)) return { cause: "no_husky_stub", path: run };
  if (!isExecutable(run)) return { cause: "not_executable", path: run };
  const holder = blockIn(path) ? path : run;
  const line = exitBeforeBlock(textOf(holder));
  if (line) return { cause: "unreachable", path: holder, line, isLeftAlone: !isRewritable(holder) };
  if (!canFindHarn(block, place, context)) return { cause: "no_harn", path };
  return blockIn(path) ? undefined : { cause: "in_husky_stub", path: run };
}
