import { fieldsOf, itemsOf, type JsonObject } from "@ledger/findings";
import { AGENTS, type AgentName, type Moment } from "../agents.js";
import { replyTo } from "../reply.js";

export const HOOK_BIN = "harn-hook";

/**
 * Holds no path of one machine, and does nothing where harn is missing. Any failure becomes exit 1, because exit 2
 * blocks the agent, and so does 127 in Gemini CLI. Codex asks for trust again whenever this text changes.
 */
function commandFor(agent: AgentName, moment: Moment): string {
  const neutral = replyTo(agent, moment, {});
  const fallback = neutral && `echo "${neutral.replaceAll('"', '\\"')}"`;
  const script = [
    `harn_hook=$(command -v ${HOOK_BIN}) || harn_hook="${AGENTS[agent].rootInShell}/node_modules/.bin/${HOOK_BIN}"`,
    `if [ -x "$harn_hook" ]; then "$harn_hook" ${agent} || ${fallback || "exit 1"}`,
    `else cat >/dev/null 2>&1; ${fallback || "exit 0"}; fi`,
  ].join("; ");
  // These two may hand the command to the user's own shell, which need not be a POSIX one.
  return agent === "codex" || agent === "cursor" ? `sh -c '${script}'` : script;
}

/** What we add to the list of one event. */
export function entryFor(agent: AgentName, moment: Moment): JsonObject {
  const { shellTools, editTools } = AGENTS[agent];
  const tools = { beforeTool: [...shellTools, ...editTools], afterTool: editTools, toolFailed: editTools }[
    moment as string
  ];
  const matcher = tools && { matcher: tools.join("|") };
  // Codex allows a session's end no more.
  const seconds = moment === "end" ? 3 : 15;
  const command = commandFor(agent, moment);
  if (agent === "cursor") return { command, ...matcher, timeout: seconds };
  const hook = { type: "command", command, timeout: agent === "gemini" ? seconds * 1000 : seconds };
  return { ...matcher, hooks: [agent === "gemini" ? { name: "harn", ...hook } : hook] };
}

/** A command that the user wrote to call harn-hook is theirs. */
export function isOurs(hook: unknown): boolean {
  return /^(sh -c ')?harn_hook=/.test(String(fieldsOf(hook).command));
}

/** The hooks of one entry: Cursor's are flat, and the others' are groups. */
export function hooksOf(entry: unknown): unknown[] {
  return fieldsOf(entry).hooks === undefined ? [entry] : itemsOf(fieldsOf(entry).hooks);
}
