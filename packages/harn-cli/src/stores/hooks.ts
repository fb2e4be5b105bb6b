import fs from "node:fs";
import { delimiter, join } from "node:path";
import { AGENT_NAMES, AGENTS, type AgentName } from "@ledger/adapters";
import { HOOK_BIN, installedHooks } from "@ledger/adapters/settings";
import { type DefectTable, excerpt, type Finding, HarnError, shellCommand } from "@ledger/findings";
import type { Context } from "@ledger/project";
import type { Store } from "./store.js";

const HOOK_DEFECTS = {
  hook_cannot_run: {
    severity: "warn",
    fix: "none",
    meaning: "An agent's settings have harn's hooks, but they cannot run here, so nothing guards the ledger.",
    remedy: "Install harn globally or in the project, mend the settings file, or remove the hooks with harn uninit.",
  },
  hook_incomplete: {
    severity: "warn",
    fix: "safe",
    meaning: "An agent's settings have only some of harn's hooks.",
    remedy: "harn init adds those that are missing.",
  },
} as const satisfies DefectTable;

function isExecutable(path: string): boolean {
  try {
    fs.accessSync(path, fs.constants.X_OK);
    return fs.statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Looks where the installed command looks. */
export function whyHookCannotRun(root: string, env: Context["env"]): string | undefined {
  const onPath = (name: string) =>
    (env.PATH ?? "")
      .split(delimiter)
      .map((folder) => join(folder, name))
      .find(isExecutable);
  const global = onPath(HOOK_BIN);
  if (!global && !isExecutable(join(root, "node_modules/.bin", HOOK_BIN)))
    return `${HOOK_BIN} is neither on PATH nor in the project's node_modules/.bin; install harn globally or in the project`;
  // One inside the project is not tried: looking at a project must not run its code.
  if (!global) return onPath("node") ? undefined : "node is not on PATH";
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { status, stderr } = spawnSync(global, ["--version"], { env, encoding: "utf8", timeout: 10_000 });
  return status === 0
    ? undefined
    : `${global} fails to start: ${excerpt(/^.*(?:Error|No such).*/m.exec(stderr)?.[0] ?? `exit ${status}`, 200)}`;
}

function findingsFor(root: string, agent: AgentName, obstacle: () => string | undefined): Finding[] | undefined {
  const finding = (code: keyof typeof HOOK_DEFECTS, message: string | false | undefined): Finding[] => {
    const { severity, fix } = HOOK_DEFECTS[code];
    return message
      ? [{ code, severity, path: join(root, AGENTS[agent].settingsFile), subject: agent, message, fix }]
      : [];
  };
  try {
    const installed = installedHooks(root, agent);
    if (!installed) return undefined;
    const { missing, isDisabled } = installed;
    return [
      ...finding("hook_cannot_run", isDisabled ? "the settings turn all hooks off" : obstacle()),
      ...finding("hook_incomplete", missing.length > 0 && `there is no hook for ${missing.join(", ")}`),
    ];
  } catch (error) {
    if (!(error instanceof HarnError)) throw error;
    return finding("hook_cannot_run", error.message.replace(" was left alone", ""));
  }
}

export const hooksStore: Store = {
  kind: "hooks",
  defects: { Hooks: HOOK_DEFECTS },
  pathIn: (root) => root,
  previewOf: () => "harn init --dry-run",
  async examine(root, { env }) {
    let tried: { why: string | undefined } | undefined;
    const obstacle = () => {
      tried ??= { why: whyHookCannotRun(root, env) };
      return tried.why;
    };
    const hooked = AGENT_NAMES.flatMap((agent) => {
      const findings = findingsFor(root, agent, obstacle);
      return findings ? { agent, findings } : [];
    });
    if (hooked.length === 0) return undefined;
    const findings = hooked.flatMap((entry) => entry.findings);
    const incomplete = findings.flatMap(({ code, subject }) => (code === "hook_incomplete" ? (subject ?? []) : []));
    const next = [
      ...(incomplete.length < findings.length ? ["harn explain hook_cannot_run"] : []),
      ...(incomplete.length > 0
        ? [shellCommand("harn", "init", "--repo-root", root, "--agent", incomplete.join(","))]
        : []),
    ];
    return {
      path: root,
      summary: `installed for ${hooked.map(({ agent }) => AGENTS[agent].title).join(", ")}`,
      findings,
      next,
    };
  },
  buildDemo: async () => [["guard", "explain", "sed -i 1d .orchestrator/metrics/sessions.jsonl"]],
};
