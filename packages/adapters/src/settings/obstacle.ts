import type { AgentName } from "../agents.js";
import type { OurHook } from "./entries.js";
import type { SettingsFile } from "./files.js";

/** Why an agent does not run hooks that are in its settings. */
export interface Obstacle {
  cause: /** The agent cannot read the file. */
    | "unreadable"
    /** A setting turns all hooks off. */
    | "turned_off"
    /** It reads a project's settings only when it is started at the root. */
    | "subfolder"
    /** In a linked worktree, Codex takes the main checkout's hooks. */
    | "worktree"
    /** Codex was never told to trust the project, or was told not to. */
    | "untrusted"
    | "distrusted"
    /** Codex's state of single hooks. */
    | "unapproved"
    | "changed"
    | "disabled";
  /** The file, or for `subfolder` and `worktree` the folder, that is the cause. */
  path: string;
  /** What is wrong with the file, or which events are concerned. */
  detail?: string;
}

/** A settings file, and our hooks in it by the agent's names of events. */
export interface Hooked extends SettingsFile {
  text: string;
  hooks: Map<string, OurHook[]>;
}

/** Claude Code and Codex drop a whole file, hooks and all, for things that our own parser takes. */
export function whyIgnored(agent: AgentName, text: string): string | undefined {
  if (agent !== "claude-code" && agent !== "codex") return undefined;
  if (agent === "codex" && text.startsWith("\ufeff")) return "it starts with a byte order mark";
  try {
    const keys = Object.keys(JSON.parse(text.trim()));
    const unknown = agent === "codex" && keys.find((key) => key !== "hooks" && key !== "description");
    return unknown ? `it has the unknown key "${unknown}"` : undefined;
  } catch {
    return "it has a comment or a trailing comma";
  }
}
