// The shell text that an agent runs. It does nothing where harn is missing. Any failure becomes exit 1, because exit 2
// blocks the agent, and so does 127 in Gemini CLI. Codex asks for approval again whenever its text changes.
import { AGENTS, type AgentName, type HookLevel, type Moment } from "../agents.js";
import { replyTo } from "../reply.js";

export const HOOK_BIN = "harn-hook";

const OWN_BIN = /(?<=^(?:sh -c ')?harn_hook=")(?:'\\''|\\.|[^"\\])*/s;

/** Undefined for a command that is not ours. One that the user wrote to call harn-hook is theirs. */
export function levelOf(command: string): HookLevel | undefined {
  if (!/^(sh -c ')?harn_hook=/.test(command)) return undefined;
  return /"\$harn_hook" [\w-]+ --user\b/.test(command) ? "user" : "project";
}

export function commandFor(agent: AgentName, moment: Moment, level: HookLevel, ownBin: string): string {
  // A project's holds no path of one machine. The user's runs in any clone, so it runs nothing from the project.
  const find =
    level === "user"
      ? `harn_hook="${quoted(ownBin)}"; [ -x "$harn_hook" ] || harn_hook=$(command -v ${HOOK_BIN})`
      : findInProject(agent);
  const call = `"$harn_hook" ${agent}${level === "user" ? " --user" : ""}`;
  const run = agent === "claude-code" ? runForTwoAgents(call, moment) : runForOneAgent(call, agent, moment);
  // Codex and Cursor may hand the command to the user's own shell, which need not be a POSIX one.
  return agent === "gemini" && level === "project" ? `${find}; ${run}` : `sh -c '${find}; ${run}'`;
}

/** A user's command gets the path of this install. Claude Code's from before it answered Cursor gets today's text. */
export function renewedCommand(command: string, agent: AgentName, moment: Moment, ownBin: string): string {
  if (levelOf(command) === "user") return ownBin ? command.replace(OWN_BIN, () => quoted(ownBin)) : command;
  const silentToCursor = `${findInProject(agent)}; ${runForOneAgent(`"$harn_hook" ${agent}`, agent, moment)}`;
  return agent === "claude-code" && command === silentToCursor ? commandFor(agent, moment, "project", "") : command;
}

/** The program that a user's command tries first. */
export function ownBinIn(command: string): string | undefined {
  return OWN_BIN.exec(command)?.[0].replace(/'\\''|\\(.)/gs, (_, escaped = "'") => escaped);
}

function findInProject(agent: AgentName): string {
  return `harn_hook=$(command -v ${HOOK_BIN}) || harn_hook="${AGENTS[agent].rootInShell}/node_modules/.bin/${HOOK_BIN}"`;
}

function runForOneAgent(call: string, agent: AgentName, moment: Moment): string {
  const neutral = replyTo(agent, moment, {});
  const fallback = neutral && `echo "${quoted(neutral)}"`;
  return `if [ -x "$harn_hook" ]; then ${call} || ${fallback || "exit 1"}; else cat >/dev/null 2>&1; ${fallback || "exit 0"}; fi`;
}

/** Cursor runs Claude Code's hooks too. Its variable still tells of it once a dying harn-hook has taken the payload. */
function runForTwoAgents(call: string, moment: Moment): string {
  const isCursor = String.raw`case "$CURSOR_VERSION:$(cat 2>/dev/null)" in [!:]*|*\"cursor_version\"*)`;
  return [
    `if [ -x "$harn_hook" ]; then ${call} && exit; harn_exit=1; else harn_exit=0; fi`,
    `${isCursor} echo "${quoted(replyTo("cursor", moment, {}))}";; *) exit $harn_exit;; esac`,
  ].join("; ");
}

/** For double quotes within the single quotes of `sh -c`. */
function quoted(text: string): string {
  return text.replace(/["$`\\]/g, "\\$&").replaceAll("'", "'\\''");
}
