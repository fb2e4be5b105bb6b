import { join, resolve } from "node:path";
import type { JsonObject } from "@ledger/findings";
import { type Context, expandHome, firstSet } from "./context.js";
import { readYaml } from "./yaml.js";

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
  return { path, values: await readYaml(path) };
}
