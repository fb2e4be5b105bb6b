// The Claude Code plugin's hooks, which must see the same events and tools as those that `harn init` writes.
import { AGENTS, type Moment } from "../../packages/adapters/src/agents.js";
import { entryFor } from "../../packages/adapters/src/settings/entries.js";

export function pluginHooks(): string {
  const events = Object.entries(AGENTS["claude-code"].events) as [Moment, string][];
  const entries = events.map(([moment, event]) => [
    event,
    [entryFor("claude-code", moment, `sh "\${CLAUDE_PLUGIN_ROOT}/hooks/run.sh" ${event}`)],
  ]);
  return `${JSON.stringify({ hooks: Object.fromEntries(entries) }, null, 2)}\n`;
}
