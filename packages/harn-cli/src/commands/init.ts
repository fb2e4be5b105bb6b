import fs from "node:fs";
import { relative, resolve } from "node:path";
import { AGENT_NAMES, AGENTS, type AgentName, isAgentName } from "@ledger/adapters";
import { installHooks, installUserHooks, uninstallHooks, uninstallUserHooks } from "@ledger/adapters/settings";
import { installGitHook, uninstallGitHook } from "@ledger/checkpoints";
import { createEpoch, markSetUp, removeUnusedEpoch } from "@ledger/coordination";
import { HarnError } from "@ledger/findings";
import { realPathOf, requireDirectory } from "@ledger/project";
import { usageError } from "../arguments.js";
import type { Command, Invocation, Outcome } from "../command.js";
import { examineAgent } from "../stores/hooks/agent.js";
import { programFault } from "../stores/hooks/program.js";
import { PROJECT_OPTION, projectRoot } from "./project.js";

interface Change {
  /** An agent's name, `ledger` or `git`. */
  target: string;
  path: string | null;
  action: string;
  error?: string;
}

type Step = [target: string, work: () => Promise<Omit<Change, "target">> | Omit<Change, "target">];

const USUAL_AGENTS = AGENT_NAMES.filter((agent) => agent !== "cursor");

const OPTIONS = {
  "--user": "your own settings, which hold in every project and subfolder",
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

const AFTER_USER_INIT: Partial<Record<AgentName, string>> = {
  codex: "Codex skips new hooks until you approve them in /hooks.",
  gemini: "Restart Gemini CLI.",
};

export const init: Command = {
  path: ["init"],
  summary: "add harn's hooks to this project, and start its coordination ledger",
  description:
    "Merges harn's hooks into each agent's project settings, keeping everything else, starts the coordination ledger, and adds a git hook that records who made each commit. The settings are safe to commit: for a teammate without harn the hooks do nothing. Running it again changes nothing. With --user it adds hooks to your own settings instead. Those also reach an agent that is started in a subfolder, and record only in projects that were set up without the flag.",
  options: { "--agent <names…>": `of ${AGENT_NAMES.join(", ")} (default: all but cursor)`, ...OPTIONS },
  examples: ["harn init", "harn init --user", "harn init --agent claude-code,cursor --dry-run"],
  exitCodes: EXIT_CODES,

  async run(invocation) {
    const { host, flags } = invocation;
    const agents = agentsOf(invocation, init) ?? USUAL_AGENTS;
    if (isForUser(invocation, init)) return initUser(invocation, agents);
    const root = rootOf(invocation);
    if (realPathOf(root) === realPathOf(host.env.HOME ?? "") && !fs.existsSync(resolve(root, ".git")))
      throw usageError(
        init.path,
        `${root} is your home folder, whose settings are those of every project; run this in a project, or add --user`,
      );
    const options = { dryRun: flags.dryRun === true, now: host.now() };
    const changes = await perform([
      ...agents.map((agent): Step => [agent, () => installHooks(root, agent, options)]),
      ["ledger", () => startRecording(root, options)],
      [
        "git",
        () =>
          installGitHook(
            { cwd: root, env: host.env },
            { ...options, ownBin: resolve(host.scripts, "../bin/harn.cjs") },
          ),
      ],
    ]);
    const hooked = succeeded(agents, changes);
    const todo = [...hindrances(root, hooked, invocation), ...hooked.map((agent) => AGENTS[agent].afterInit)];
    return report(invocation, root, changes, todo);
  },
};

export const uninit: Command = {
  path: ["uninit"],
  summary: "take harn's hooks out again",
  description:
    "Removes harn's hooks, and leaves each settings file as it was before init. A coordination ledger that has recorded anything is kept, and your own hooks stop recording in it. With --user it removes your own hooks, and no project's.",
  options: { "--agent <names…>": "only from these agents' settings", ...OPTIONS },
  examples: ["harn uninit", "harn uninit --user", "harn uninit --agent cursor"],
  exitCodes: EXIT_CODES,

  async run(invocation) {
    const named = agentsOf(invocation, uninit);
    const options = { dryRun: invocation.flags.dryRun === true };
    if (isForUser(invocation, uninit)) {
      const remove = (agent: AgentName): Step => [agent, () => uninstallUserHooks(invocation.host, agent, options)];
      return report(invocation, undefined, await perform((named ?? AGENT_NAMES).map(remove)), []);
    }
    const root = rootOf(invocation);
    const shared: Step[] = [
      ["ledger", () => stopRecording(root, options)],
      ["git", () => uninstallGitHook({ cwd: root, env: invocation.host.env }, options)],
    ];
    const changes = await perform([
      ...(named ?? AGENT_NAMES).map((agent): Step => [agent, () => uninstallHooks(root, agent, options)]),
      ...(named ? [] : shared),
    ]);
    return report(invocation, root, changes, []);
  },
};

async function initUser(invocation: Invocation, agents: AgentName[]): Promise<Outcome> {
  const { host, flags } = invocation;
  const options = { dryRun: flags.dryRun === true, ownBin: resolve(host.scripts, "../bin/harn-hook.cjs") };
  const changes = await perform(agents.map((agent): Step => [agent, () => installUserHooks(host, agent, options)]));
  const hooked = succeeded(agents, changes);
  const todo = [
    ...hindrances(host.cwd, hooked, invocation),
    ...hooked.map((agent) => AFTER_USER_INIT[agent] ?? AGENTS[agent].afterInit),
    "Run harn init in each project whose sessions and commits you want recorded. Elsewhere these hooks only guard.",
  ];
  return report(invocation, undefined, changes, todo);
}

async function startRecording(root: string, options: { dryRun: boolean; now: Date }): Promise<Omit<Change, "target">> {
  const change = await createEpoch(root, options);
  const mark = markSetUp(root, true, options);
  return mark && change.action === "unchanged" ? { path: mark, action: "created" } : change;
}

function stopRecording(root: string, options: { dryRun: boolean }): Promise<Omit<Change, "target">> {
  markSetUp(root, false, options);
  return removeUnusedEpoch(root, options);
}

function succeeded(agents: AgentName[], changes: Change[]): AgentName[] {
  return agents.filter((agent) => changes.some(({ target, error }) => target === agent && !error));
}

/** What doctor would say next of these hooks, but for the approval that each agent's own note asks for. */
function hindrances(root: string, agents: AgentName[], { host, flags }: Invocation): string[] {
  if (flags.dryRun) {
    const fault = flags.user ? undefined : programFault(root, { level: "project" }, host.env);
    return fault ? [`The hooks do nothing yet: ${fault.cause}.`] : [];
  }
  const problems = agents.flatMap((agent) => examineAgent(root, agent, { cwd: root, env: host.env }).problems);
  const lines = problems.flatMap(({ code, cause, command, isNote }) => {
    const line = `${cause}. Run: ${command.replace(/^(harn init --user) .*/, "$1")}`;
    if (isNote) return [];
    if (code === "hook_root_only") return `If ${line}`;
    return code === "hook_cannot_run" || code === "hook_not_loaded" ? `The hooks do nothing yet: ${line}` : [];
  });
  return [...new Set(lines)];
}

function isForUser({ flags }: Invocation, command: Command): boolean {
  if (flags.user && flags.repoRoot !== undefined)
    throw usageError(command.path, "--user is for every project, so it takes no --repo-root");
  return flags.user === true;
}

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

/** With no root, the changes are to the user's own settings. */
function report({ terminal, flags }: Invocation, root: string | undefined, changes: Change[], todo: string[]): Outcome {
  terminal.line(["strong", root ?? "Your own settings"], flags.dryRun ? " (a dry run: nothing was written)" : "");
  for (const { path, action, error } of changes) {
    if (error) terminal.complain(error);
    else
      terminal.line(`  ${action.padEnd(10)} ${root === undefined ? path : relative(root, path ?? "")}`, [
        "faint",
        NOTES[action] ? `  ${NOTES[action]}` : "",
      ]);
  }
  if (todo.length > 0) terminal.line();
  for (const step of todo) terminal.line(["warn", "To do: "], step);
  const ok = changes.every(({ action }) => action !== "failed" && action !== "invalid");
  return { exitCode: ok ? 0 : 1, json: { ok, dry_run: flags.dryRun === true, repo_root: root ?? null, changes, todo } };
}
