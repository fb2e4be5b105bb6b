import { join, resolve } from "node:path";
import { HarnError, isJsonObject, type JsonObject, type JsonValue } from "@ledger/findings";
import { readIfPresent } from "@ledger/jsonl";
import { type Context, expandHome, firstSet } from "./context.js";

/** The user's `owner.yaml`. */
export function ownerConfigPath(context: Context): string {
  const folder =
    firstSet(context, "SO_CONFIG_HOME") ??
    join(firstSet(context, "XDG_CONFIG_HOME") ?? "~/.config", "session-orchestrator");
  return resolve(context.cwd, expandHome(folder, context), "owner.yaml");
}

/** A YAML mapping. A missing file is empty; one that cannot be understood is an error that names it. */
export async function readYaml(path: string): Promise<JsonObject> {
  const text = readIfPresent(path);
  if (text === undefined) return {};
  // Loaded late, because it would double the start-up time of every command.
  const { parse } = await import("yaml");
  let values: unknown;
  try {
    values = parse(text, { logLevel: "error" }) ?? {};
  } catch (error) {
    throw badConfig(path, (error as Error).message.replace(/:?\n.*/s, ""));
  }
  if (!isJsonObject(values)) throw badConfig(path, "it is not a mapping");
  return values;
}

export function badConfig(path: string, reason: string): HarnError {
  return new HarnError("io_error", `cannot use ${path}: ${reason}`);
}

export function textOf(value: JsonValue | undefined): string | undefined {
  return typeof value === "string" ? value.trim() || undefined : undefined;
}
