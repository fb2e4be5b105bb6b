// A package's public API as its built declarations have it, less what a caller cannot depend on.
import fs from "node:fs";
import { basename, join } from "node:path";
import ts from "typescript";
import { GENERATED } from "./markdown.js";

const CHUNK_HASH = /-[\w-]{8}(?=\.(?:js|d\.ts)\b)/g;

function declarationsIn(path: string): string {
  const source = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest);
  return ts
    .createPrinter({ removeComments: true })
    .printFile(source)
    .replace(/^ +private .*\n/gm, "")
    .replace(/^( +readonly (?:meaning|remedy):) ".*";$/gm, "$1 string;")
    .replace(/^export \{ (.*) \};$/m, (_, names: string) => `export {\n    ${names.replaceAll(", ", ",\n    ")}\n};`);
}

export function apiPage(folder: string): string {
  const manifest: { name: string; exports: Record<string, string | { types: string }> } = JSON.parse(
    fs.readFileSync(join(folder, "package.json"), "utf8"),
  );
  const files = new Set(
    Object.values(manifest.exports).flatMap((to) => (typeof to === "string" ? [] : basename(to.types))),
  );
  const sections: string[] = [];
  for (const file of files) {
    const text = declarationsIn(join(folder, "dist", file));
    for (const [, chunk] of text.matchAll(/from ['"]\.\/(.*)\.js['"]/g)) files.add(`${chunk}.d.ts`);
    sections.push(`## ${file}\n\n\`\`\`ts\n${text}\`\`\``.replace(CHUNK_HASH, ""));
  }
  const entries = Object.keys(manifest.exports).map((path) => `\`${join(manifest.name, path)}\``);
  return `# ${manifest.name}\n\n${GENERATED}\n\nEntry points: ${entries.join(", ")}.\n\n${sections.join("\n\n")}\n`;
}
