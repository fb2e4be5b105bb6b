import { join } from "node:path";
import { readIfPresent } from "@ledger/jsonl";
import type { Context } from "./context.js";

const HEADER = /^([ \t]*)(?:[-*+][ \t]+)?(?:\*\*)?vault-integration(?::\*\*|\*\*:|:)[ \t]*(.*)$/;
const SETTING = /^\s*(?:[-*+]\s+)?([\w-]+):\s*(?:"([^"]*)"|'([^']*)'|(.*?))\s*(?:\s#.*)?$/;
const INLINE_ITEM = /(?:"[^"]*"|'[^']*'|[^,])+/g;

/** The settings under `vault-integration:` in the project's instruction file. It is Markdown, so no YAML parser fits. */
export function readVaultSettings(root: string, context: Context): Map<string, string> {
  const lines = readInstructions(root, context).split(/\r?\n/);
  const inline: string[] = [];
  const block: string[] = [];
  lines.forEach((line, index) => {
    const [, indent, rest] = HEADER.exec(line) ?? [];
    if (indent === undefined || rest === undefined) return;
    const braces = /^\{(.*)\}/.exec(rest);
    if (braces) inline.push(...(braces[1]?.match(INLINE_ITEM) ?? []));
    else block.push(...indentedBelow(lines.slice(index + 1), indent.length));
  });

  const settings = new Map<string, string>();
  for (const item of inline.length > 0 ? inline : block) {
    const [, key, double, single, bare] = SETTING.exec(item) ?? [];
    const value = double ?? single ?? bare ?? "";
    if (key && !settings.has(key) && !/^(none|null|#.*|)$/i.test(value)) settings.set(key, value);
  }
  return settings;
}

function indentedBelow(lines: string[], indent: number): string[] {
  const end = lines.findIndex((line) => line.trim() !== "" && line.search(/\S/) <= indent);
  return end < 0 ? lines : lines.slice(0, end);
}

function readInstructions(root: string, { env }: Context): string {
  const names = ["CLAUDE.md", "AGENTS.md"];
  if (env.SO_PLATFORM === "codex" || env.SO_PLATFORM === "pi") names.reverse();
  for (const name of names) {
    const text = readIfPresent(join(root, name))?.replace(/^\ufeff/, "");
    if (text?.trim()) return text;
  }
  return "";
}
