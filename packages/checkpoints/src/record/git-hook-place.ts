// Where our lines of the post-commit hook belong, and what they say.
import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { shellCommand } from "@ledger/findings";
import { readIfPresent } from "@ledger/jsonl";
import { type Context, checkoutAround, findOnPath, isExecutable, isWithin, runGit } from "@ledger/project";
import { earlyExitIn } from "./early-exit.js";

export interface HookPlace {
  path: string;
  /** Where git looks without `core.hooksPath`. */
  usualPath: string;
  /** Under husky, the file that git runs. It calls `path`, and husky writes it anew at every install. */
  huskyStub: string | undefined;
  /** Git runs its hooks here. */
  top: string;
  /** Within .git, where nothing is committed. */
  isPrivate: boolean;
  /** `core.hooksPath=/dev/null` is how hooks are turned off. */
  isOff: boolean;
}

/** `git am` and `git rebase --apply` run only the second. */
export type GitHookName = "post-commit" | "post-applypatch";

export const BLOCK = /^# >>> harn v1.*\n(?:.*\n)*?# <<< harn\n/m;
export const BIN_SETTING = "harn.bin";

const FROM_SETTING = `"$(git config ${BIN_SETTING})"`;
const IN_PROJECT = "./node_modules/.bin/harn";

/** Undefined outside a repository. */
export function locateGitHook(context: Context, name: GitHookName = "post-commit"): HookPlace | undefined {
  const { ok, output } = runGit(["rev-parse", "--git-path", `hooks/${name}`, "--git-common-dir"], context);
  if (!ok) return undefined;
  const [run = "", gitDir = ""] = output.split("\n").map((line) => resolve(context.cwd, line));
  const folder = dirname(run);
  const isHusky =
    basename(folder) === "_" && (basename(dirname(folder)) === ".husky" || fs.existsSync(join(folder, "h")));
  return {
    path: isHusky ? join(dirname(folder), name) : run,
    usualPath: join(gitDir, "hooks", name),
    huskyStub: isHusky ? run : undefined,
    top: checkoutAround(context.cwd) ?? context.cwd,
    isPrivate: isWithin(gitDir, run),
    isOff: run.startsWith("/dev/null/"),
  };
}

/** The install that wrote it is tried first, since Harnery's bin has the same name. */
export function blockFor(isPrivate: boolean, ownBin: string | undefined): string {
  const own = isPrivate ? ownBin && shellCommand(ownBin) : FROM_SETTING;
  const places = [...(own ? [own] : []), IN_PROJECT, '"$(command -v harn)"'];
  return `# >>> harn v1: notes which agent sessions made this commit. "harn uninit" removes it.
for harn_bin in ${places.join(" ")}; do
  if [ -x "$harn_bin" ]; then "$harn_bin" checkpoints record >/dev/null </dev/null || :; break; fi
done
# <<< harn
`;
}

/** Looks where these lines look, without running them. */
export function canFindHarn(block: string, { top }: HookPlace, context: Context): boolean {
  const [, bare, quoted] = /^for harn_bin in (?:(\/\S+)|'((?:'\\''|[^'])+)') /m.exec(block) ?? [];
  const own = block.includes(FROM_SETTING)
    ? runGit(["config", BIN_SETTING], context).output
    : (bare ?? quoted?.replaceAll("'\\''", "'"));
  return [own ?? "", join(top, IN_PROJECT)].some(isExecutable) || findOnPath("harn", context.env) !== undefined;
}

/** The line on which the script always ends before it gets to ours. */
export function exitBeforeBlock(text = ""): number | undefined {
  return earlyExitIn(text.slice(0, BLOCK.exec(text)?.index ?? 0));
}

/** We write neither through a link nor to a file whose bytes we could not keep. */
export function isRewritable(path: string): boolean {
  return fs.lstatSync(path, { throwIfNoEntry: false })?.isFile() === true && !textOf(path)?.includes("\ufffd");
}

/** Undefined when there is no such file. */
export function textOf(path: string): string | undefined {
  return fs.existsSync(path) ? readIfPresent(path) : undefined;
}
