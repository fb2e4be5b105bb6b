import fs from "node:fs";
import { join, resolve } from "node:path";
import { errnoOf, explainSystemError, HarnError, isJsonObject, type JsonObject } from "@ledger/findings";
import { type Context, expandHome, firstSet } from "./context.js";

export interface OwnerConfig {
  path: string;
  values: JsonObject;
}

/** The user's `owner.yaml`. A missing one is empty; one that cannot be understood is an error. */
export async function readOwnerConfig(context: Context): Promise<OwnerConfig> {
  const folder =
    firstSet(context, "SO_CONFIG_HOME") ??
    join(firstSet(context, "XDG_CONFIG_HOME") ?? "~/.config", "session-orchestrator");
  const path = resolve(context.cwd, expandHome(folder, context), "owner.yaml");
  let text: string;
  try {
    text = fs.readFileSync(path, "utf8");
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return { path, values: {} };
    throw explainSystemError(error, `read ${path}`);
  }
  // Loaded late, because it would double the start-up time of every command.
  const { parse } = await import("yaml");
  let values: unknown;
  try {
    values = parse(text, { logLevel: "error" }) ?? {};
  } catch (error) {
    throw badOwnerConfig(path, (error as Error).message.replace(/:?\n.*/s, ""));
  }
  if (!isJsonObject(values)) throw badOwnerConfig(path, "it is not a mapping");
  return { path, values };
}

export function badOwnerConfig(path: string, reason: string): HarnError {
  return new HarnError("io_error", `cannot use ${path}: ${reason}`);
}
