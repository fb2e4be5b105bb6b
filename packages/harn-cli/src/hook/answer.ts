import { resolve } from "node:path";
import type { Answer, HookEvent } from "@ledger/adapters";
import { observeHook } from "@ledger/coordination";
import { type Edit, editsInPatch, judgeCommand, judgeEdits } from "@ledger/guard";
import { type Context, findProjectRoot } from "@ledger/project";

export interface HookHost extends Context {
  scripts: string;
  now: Date;
  parentPid: number;
}

/** The guard, the banner and the ledger. None of them can keep another from its work. */
export async function answerHook(event: HookEvent, host: HookHost): Promise<Answer> {
  const warnings: string[] = [];
  const attempt = <T>(what: string, work: () => Promise<T>) =>
    work().catch((error: unknown) => {
      warnings.push(`harn-hook: ${what} failed, and the agent goes on without it: ${error}`);
      return undefined;
    });

  const denial =
    event.moment === "beforeTool" ? await attempt("the ledger guard", () => denialOf(event, host)) : undefined;
  const editedPaths = denial ? [] : editsOf(event).map(({ path }) => path);
  const damage = await attempt("recording the session", () => observeHook(event, { ...host, editedPaths }));
  if (damage && (event.moment === "start" || event.moment === "prompt")) warnings.push(`harn-hook: ${damage}`);
  else if (damage) host.onWarning?.(damage);
  const banner =
    event.moment === "start" ? await attempt("the session ledger check", () => bannerFor(event, host)) : undefined;
  const context = event.moment === "start" ? [banner, damage].filter(Boolean).join("\n") : "";
  return { denial, context: context || undefined, warning: warnings.join("\n") || undefined };
}

function editsOf({ action }: HookEvent): Edit[] {
  if (action?.kind === "patch") return editsInPatch(action.text);
  return action?.kind === "edit" ? [action] : [];
}

async function denialOf(event: HookEvent, { cwd, env, scripts }: HookHost): Promise<string | undefined> {
  const { action } = event;
  const folder = action?.kind === "shell" ? action.folder : undefined;
  const commandCwd = (folder ?? event.cwd) && resolve(cwd, event.cwd ?? ".", folder ?? ".");
  const setting = { cwd, env, scripts, commandCwd };
  const { verdict, reason } =
    action?.kind === "shell"
      ? await judgeCommand(action.command, setting, action.dialect)
      : judgeEdits(editsOf(event), setting);
  return verdict === "deny" ? reason : undefined;
}

async function bannerFor(event: HookEvent, { cwd, env }: HookHost): Promise<string | undefined> {
  // Loaded late: a hook before a tool call has no time for it.
  const { sessionBanner } = await import("@ledger/repair-engine");
  const repoRoot = findProjectRoot({ cwd: resolve(cwd, event.cwd ?? "."), env });
  return (await sessionBanner({ repoRoot }))?.message;
}
