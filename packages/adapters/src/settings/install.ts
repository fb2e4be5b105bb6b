import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { explainSystemError, fieldsOf, HarnError, isJsonObject, itemsOf } from "@ledger/findings";
import { replaceFile } from "@ledger/jsonl";
import { AGENTS, type AgentName, type Moment } from "../agents.js";
import { entryFor, hooksOf, isOurs } from "./entries.js";
import { JsonText } from "./json-text.js";

export interface SettingsChange {
  agent: AgentName;
  path: string;
  action: "created" | "updated" | "removed" | "unchanged";
}

interface Options {
  dryRun?: boolean | undefined;
}

/** Merges our hooks into one agent's project settings. Everything else in the file keeps its bytes. */
export function installHooks(root: string, agent: AgentName, { dryRun }: Options = {}): SettingsChange {
  const path = join(root, AGENTS[agent].settingsFile);
  const before = readSettings(path);
  const json = new JsonText(before?.trim() ? before : "{\n}\n", path);
  if (agent === "cursor" && json.value(["version"]) === undefined) json.append([], "version", 1);
  for (const [moment, event] of Object.entries(AGENTS[agent].events)) {
    const entry = entryFor(agent, moment as Moment);
    const hooks = json.value(["hooks"]);
    const entries = json.value(["hooks", event]);
    if ((hooks !== undefined && !isJsonObject(hooks)) || (entries !== undefined && !Array.isArray(entries)))
      throw new HarnError("bad_target", `${path} was left alone: "hooks" is not an object of lists`);
    // One of ours that the user has tuned stays as it is.
    if (itemsOf(entries).flatMap(hooksOf).some(isOurs)) continue;
    if (hooks === undefined) json.append([], "hooks", { [event]: [entry] });
    else if (entries === undefined) json.append(["hooks"], event, [entry]);
    else json.append(["hooks", event], undefined, entry);
  }
  if (json.text === before) return { agent, path, action: "unchanged" };
  if (!dryRun) save(path, json.text);
  return { agent, path, action: before === undefined ? "created" : "updated" };
}

/** Takes our hooks out again, with the lists, the file and the folder that were made only for them. */
export function uninstallHooks(root: string, agent: AgentName, { dryRun }: Options = {}): SettingsChange {
  const path = join(root, AGENTS[agent].settingsFile);
  const before = readSettings(path);
  if (!before?.includes("harn_hook=")) return { agent, path, action: "unchanged" };
  const json = new JsonText(before, path);
  for (const [event, entries] of Object.entries(fieldsOf(json.value(["hooks"]))).reverse()) {
    for (const [index, entry] of [...itemsOf(entries).entries()].reverse()) {
      const hooks = hooksOf(entry);
      if (!hooks.some(isOurs)) continue;
      if (hooks.every(isOurs)) json.remove(["hooks", event, index]);
      else
        for (const [at, hook] of [...hooks.entries()].reverse())
          if (isOurs(hook)) json.remove(["hooks", event, index, "hooks", at]);
      if (json.isHusk(["hooks", event])) json.remove(["hooks", event]);
    }
  }
  if (json.isHusk(["hooks"])) json.remove(["hooks"]);
  if (json.text === before) return { agent, path, action: "unchanged" };

  const wasOnlyOurs =
    json.text === (agent === "cursor" ? '{\n  "version": 1\n}\n' : "{\n}\n") && !fs.lstatSync(path).isSymbolicLink();
  if (!dryRun) wasOnlyOurs ? discard(path) : save(path, json.text);
  return { agent, path, action: wasOnlyOurs ? "removed" : "updated" };
}

export interface InstalledHooks {
  agent: AgentName;
  path: string;
  /** The agent's events that lack our hook. */
  missing: string[];
  /** The project's settings turn all hooks off. */
  isDisabled: boolean;
}

/** Undefined when the agent's settings have none of our hooks. */
export function installedHooks(root: string, agent: AgentName): InstalledHooks | undefined {
  const path = join(root, AGENTS[agent].settingsFile);
  const text = readSettings(path);
  if (!text?.includes("harn_hook=")) return undefined;
  const json = new JsonText(text, path);
  const isHooked = (event: string) =>
    itemsOf(json.value(["hooks", event]))
      .flatMap(hooksOf)
      .some(isOurs);
  const isDisabled =
    json.value(["disableAllHooks"]) === true ||
    (agent === "claude-code" &&
      /"disableAllHooks"\s*:\s*true/.test(readSettings(join(root, ".claude/settings.local.json")) ?? "")) ||
    (agent === "codex" &&
      /^\[features\][^[]*^hooks\s*=\s*false/m.test(readSettings(join(root, ".codex/config.toml")) ?? "")) ||
    json.value(["hooksConfig", "enabled"]) === false;
  return { agent, path, missing: Object.values(AGENTS[agent].events).filter((event) => !isHooked(event)), isDisabled };
}

function readSettings(path: string): string | undefined {
  if (!fs.existsSync(dirname(path))) return undefined;
  try {
    if (!fs.lstatSync(path, { throwIfNoEntry: false })) return undefined;
    const bytes = fs.readFileSync(path);
    if (isUtf8(bytes)) return bytes.toString();
  } catch (error) {
    throw explainSystemError(error, `read ${path}`);
  }
  throw new HarnError("bad_target", `${path} was left alone: it is not saved as UTF-8`);
}

// Through a symlink, which stays one.
function save(path: string, text: string): void {
  replaceFile(fs.existsSync(path) ? fs.realpathSync(path) : path, text, { durable: true });
}

function discard(path: string): void {
  try {
    fs.rmSync(path);
    if (fs.readdirSync(dirname(path)).length === 0 && fs.lstatSync(dirname(path)).isDirectory())
      fs.rmdirSync(dirname(path));
  } catch (error) {
    throw explainSystemError(error, `remove ${path}`);
  }
}
