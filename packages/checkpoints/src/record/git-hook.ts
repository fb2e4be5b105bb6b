import fs from "node:fs";
import { dirname, resolve } from "node:path";
import { explainSystemError, HarnError, shellCommand } from "@ledger/findings";
import { replaceFile } from "@ledger/jsonl";
import { type Context, isWithin, runGit } from "@ledger/project";

export interface GitHookChange {
  path: string;
  /** `shared` is a hook that serves other repositories too, and so is not removed. */
  action: "created" | "updated" | "removed" | "unchanged" | "shared" | "no-git";
}

const BLOCK = /^# >>> harn v1.*\n(?:.*\n)*?# <<< harn\n/m;
const SHELL_SCRIPT = /^#!.*\b(?:ba|da|z|k)?sh\b.*\n/;
const SHEBANG = "#!/bin/sh\n";
/** An existing hook that is no shell script gets this name, and is called from ours. */
const SET_ASIDE = ".before-harn";
const ONLY_OURS = /^#!\/bin\/sh\nif \[ -x "\$0\.before-harn" \]; then exec .*; fi\n$/;

/** A linked shell script often serves several hooks and goes by its own name, which sourcing it keeps. */
function callSetAside(text = ""): string {
  const shell = /readlink|realpath|BASH_SOURCE/.test(text)
    ? undefined
    : /^#!([\w/ -]*\b(?:ba|da)?sh\b[\w -]*)\n/.exec(text)?.[1];
  const command = shell ? `${shell} -c '. "$0${SET_ASIDE}"' "$0"` : `"$0${SET_ASIDE}"`;
  return `if [ -x "$0${SET_ASIDE}" ]; then exec ${command} "$@"; fi\n`;
}

/** `ownBin` is tried first, since Harnery's bin has the same name. */
function blockFor(ownBin: string | undefined): string {
  const places = [...(ownBin ? [shellCommand(ownBin)] : []), "./node_modules/.bin/harn", '"$(command -v harn)"'];
  return `# >>> harn v1: notes which agent sessions made this commit. "harn uninit" removes it.
for harn_bin in ${places.join(" ")}; do
  if [ -x "$harn_bin" ]; then "$harn_bin" checkpoints record >/dev/null </dev/null || :; break; fi
done
# <<< harn
`;
}

function locate(context: Context): { path: string; isPrivate: boolean } | undefined {
  const { ok, output } = runGit(["rev-parse", "--git-path", "hooks/post-commit", "--git-common-dir"], context);
  const [path = "", gitDir = ""] = output.split("\n").map((line) => resolve(context.cwd, line));
  // `core.hooksPath=/dev/null` is how hooks are turned off.
  return ok && !path.startsWith("/dev/null/") ? { path, isPrivate: isWithin(gitDir, path) } : undefined;
}

function change(
  context: Context,
  work: (path: string, text: string | undefined, isPrivate: boolean) => GitHookChange["action"],
): GitHookChange {
  const place = locate(context);
  if (!place) return { path: resolve(context.cwd, ".git"), action: "no-git" };
  const { path, isPrivate } = place;
  try {
    return { path, action: work(path, fs.existsSync(path) ? fs.readFileSync(path, "utf8") : undefined, isPrivate) };
  } catch (error) {
    throw explainSystemError(error, `change ${path}`);
  }
}

/** Adds our lines to the post-commit hook, wherever `core.hooksPath` puts it. What is there keeps running. */
export function installGitHook(
  context: Context,
  { dryRun = false, ownBin }: { dryRun?: boolean; ownBin?: string } = {},
): GitHookChange {
  return change(context, (path, text, isPrivate) => {
    if (text !== undefined && BLOCK.test(text)) return "unchanged";
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    // A hook outside .git may be committed, and must then name no path of this machine.
    const block = blockFor(isPrivate ? ownBin : undefined);
    const canHoldOurs =
      stats?.isFile() && (stats.mode & 0o100) !== 0 && SHELL_SCRIPT.test(text ?? "") && !text?.includes("\ufffd");
    if (stats && !canHoldOurs && fs.existsSync(path + SET_ASIDE))
      throw new HarnError("bad_target", `${path} was left alone: ${path}${SET_ASIDE} is in the way`);
    if (dryRun) return stats ? "updated" : "created";
    // At the top, because the script may end with exit or exec.
    if (canHoldOurs)
      replaceFile(
        path,
        String(text).replace(SHELL_SCRIPT, (shebang) => shebang + block),
        { durable: true },
      );
    else {
      if (stats) fs.renameSync(path, path + SET_ASIDE);
      replaceFile(path, SHEBANG + block + callSetAside(text), { mode: 0o755, durable: true });
    }
    return stats ? "updated" : "created";
  });
}

export function uninstallGitHook(context: Context, { dryRun = false } = {}): GitHookChange {
  return change(context, (path, text) => {
    if (text === undefined || !BLOCK.test(text)) return "unchanged";
    const scope = runGit(["config", "--show-scope", "core.hooksPath"], context).output;
    if (/^(?:global|system)\s+[/~]/.test(scope)) return "shared";
    const rest = text.replace(BLOCK, "");
    const hasSetAside = fs.readdirSync(dirname(path)).includes(`post-commit${SET_ASIDE}`);
    const wasOurs = ONLY_OURS.test(rest);
    if (dryRun) return wasOurs && !hasSetAside ? "removed" : "updated";
    if (!wasOurs) replaceFile(path, rest, { durable: true });
    else if (hasSetAside) fs.renameSync(path + SET_ASIDE, path);
    else fs.rmSync(path);
    return wasOurs && !hasSetAside ? "removed" : "updated";
  });
}
