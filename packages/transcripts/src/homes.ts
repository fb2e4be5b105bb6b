import fs from "node:fs";
import { join, resolve } from "node:path";
import { fieldsOf } from "@ledger/findings";
import { parseJson } from "@ledger/jsonl";
import { type Context, expandHome, firstSet } from "@ledger/project";

const DEFAULT_RETENTION_DAYS = 30;

export function claudeHome(context: Context): string {
  return resolve(context.cwd, expandHome(firstSet(context, "CLAUDE_CONFIG_DIR") ?? "~/.claude", context));
}

export function codexHome(context: Context): string {
  return resolve(context.cwd, expandHome(firstSet(context, "CODEX_HOME") ?? "~/.codex", context));
}

/** The members of a small JSON file of the agent's. One that cannot be read has none. */
export function settingsIn(path: string): ReturnType<typeof fieldsOf> {
  try {
    return fieldsOf(parseJson(fs.readFileSync(path, "utf8").trim()));
  } catch {
    return {};
  }
}

/** After how many days without a change Claude Code deletes a transcript. */
export function retentionDays(context: Context, repoRoot: string | undefined): number {
  const own =
    repoRoot === undefined
      ? []
      : ["settings.local.json", "settings.json"].map((name) => join(repoRoot, ".claude", name));
  const values = [...own, join(claudeHome(context), "settings.json")].map((path) => settingsIn(path).cleanupPeriodDays);
  return values.find((days) => typeof days === "number") ?? DEFAULT_RETENTION_DAYS;
}
