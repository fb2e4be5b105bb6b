import fs from "node:fs";
import { relative, resolve } from "node:path";
import { AGENT_NAMES, AGENTS, type AgentName, isAgentName } from "@ledger/adapters";
import { installHooks, uninstallHooks } from "@ledger/adapters/settings";
import { installGitHook, uninstallGitHook } from "@ledger/checkpoints";
import { createEpoch, removeUnusedEpoch } from "@ledger/coordination";
import { HarnError } from "@ledger/findings";
import { realPathOf, requireDirectory } from "@ledger/project";
import { usageError } from "../arguments.js";
import type { Command, Invocation, Outcome } from "../command.js";
import { whyHookCannotRun } from "../stores/hooks.js";
import { PROJECT_OPTION, projectRoot } from "./project.js";

interface Change {
  /** An agent's name, `ledger` or `git`. */
  target: string;
  path: string | null;
  action: string;
  error?: string;
}

type Step = [target: string, work: () => Promise<Omit<Change, "target">> | Omit<Change, "target">];

const OPTIONS = {
  "--dry-run": "only say what would change",
  ...PROJECT_OPTION,
};
const EXIT_CODES = { 0: "done, or previewed", 1: "a file was left alone; the rest is done", 2: "a bad flag" };

const NOTES: Record<string, string> = {
  harnery: "Harnery's own ledger is the authority here, so harn records nothing",
  invalid: "damaged, and left as it is; run: harn ledger-v3 status",
  "no-git": "no repository with hooks here, so commits are not recorded",
  kept: "it holds history, so delete it yourself if you want it gone",
};

export const init: Command = {
  path: ["init"],
  summary: "add harn's hooks to this project, and start its coordination ledger",
  description:
    "Merges harn's hooks into each agent's project settings, keeping everything else, starts the coordination ledger, and adds a git hook that records who made each commit. The settings are safe to commit: for a teammate without harn the hooks do nothing. Running it again changes nothing.",
  options: { "--agent <names…>": `of ${AGENT_NAMES.join(", ")} (default: all but cursor)`, ...OPTIONS },
  examples: ["harn init", "harn init --agent claude-code,cursor --dry-run"],
  exitCodes: EXIT_CODES,

  async run(invocation) {
    const { host, flags } = invocation;
    const root = rootOf(invocation);
    if (realPathOf(root) === realPathOf(host.env.HOME ?? "") && !fs.existsSync(resolve(root, ".git")))
      throw usageError(
        init.path,
        `${root} is your home folder, whose settings are those of every project; run this in a project`,
      );
    const agents = agentsOf(invocation, init) ?? AGENT_NAMES.filter((agent) => agent !== "cursor");
    const options = { dryRun: flags.dryRun === true, now: host.now() };
    const changes = await perform([
      ...agents.map((agent): Step => [agent, () => installHooks(root, agent, options)]),
      ["ledger", () => createEpoch(root, options)],
      [
        "git",
        () =>
          installGitHook(
            { cwd: root, env: host.env },
            { ...options, ownBin: resolve(host.scripts, "../bin/harn.cjs") },
          ),
      ],
    ]);
    const hooked = agents.filter((agent) => changes.some(({ target, error }) => target === agent && !error));
    const obstacle = whyHookCannotRun(root, host.env);
    const todo = [
      ...(obstacle ? [`The hooks do nothing yet: ${obstacle}.`] : []),
      ...hooked.map((agent) => AGENTS[agent].afterInit),
    ];
    return report(invocation, root, changes, todo);
  },
};

export const uninit: Command = {
  path: ["uninit"],
  summary: "take harn's hooks out again",
  description:
    "Removes harn's hooks, and leaves each settings file as it was before init. A coordination ledger that has recorded anything is kept.",
  options: { "--agent <names…>": "only from these agents' settings", ...OPTIONS },
  examples: ["harn uninit", "harn uninit --agent cursor"],
  exitCodes: EXIT_CODES,

  async run(invocation) {
    const root = rootOf(invocation);
    const named = agentsOf(invocation, uninit);
    const options = { dryRun: invocation.flags.dryRun === true };
    const shared: Step[] = [
      ["ledger", () => removeUnusedEpoch(root, options)],
      ["git", () => uninstallGitHook({ cwd: root, env: invocation.host.env }, options)],
    ];
    const changes = await perform([
      ...(named ?? AGENT_NAMES).map((agent): Step => [agent, () => uninstallHooks(root, agent, options)]),
      ...(named ? [] : shared),
    ]);
    return report(invocation, root, changes, []);
  },
};

function rootOf({ host, flags }: Invocation): string {
  const root = projectRoot(host, flags);
  requireDirectory(root);
  return root;
}

function agentsOf({ flags }: Invocation, command: Command): AgentName[] | undefined {
  const names = flags.agent
    ?.split(/[,\s]+/)
    .filter(Boolean)
    .map((name) => name.toLowerCase().replace(/^claude$/, "claude-code"));
  const unknown = names?.find((name) => !isAgentName(name));
  if (unknown) throw usageError(command.path, `--agent takes ${AGENT_NAMES.join(", ")}, not "${unknown}"`);
  return names && AGENT_NAMES.filter((agent) => names.includes(agent));
}

/** One file that cannot be changed stops no other. */
async function perform(steps: Step[]): Promise<Change[]> {
  const changes: Change[] = [];
  for (const [target, work] of steps) {
    try {
      const { path, action } = await work();
      changes.push({ target, path, action });
    } catch (error) {
      if (!(error instanceof HarnError)) throw error;
      changes.push({ target, path: null, action: "failed", error: error.message });
    }
  }
  return changes;
}

function report({ terminal, flags }: Invocation, root: string, changes: Change[], todo: string[]): Outcome {
  terminal.line(["strong", root], flags.dryRun ? " (a dry run: nothing was written)" : "");
  for (const { path, action, error } of changes) {
    if (error) terminal.complain(error);
    else
      terminal.line(`  ${action.padEnd(10)} ${relative(root, path ?? "")}`, [
        "faint",
        NOTES[action] ? `  ${NOTES[action]}` : "",
      ]);
  }
  if (todo.length > 0) terminal.line();
  for (const step of todo) terminal.line(["warn", "To do: "], step);
  const ok = changes.every(({ action }) => action !== "failed" && action !== "invalid");
  return { exitCode: ok ? 0 : 1, json: { ok, dry_run: flags.dryRun === true, repo_root: root, changes, todo } };
}
