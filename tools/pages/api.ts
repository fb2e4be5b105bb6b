// A package's public API as its built declarations have it, less what a caller cannot depend on.
import fs from "node:fs";
import { basename, join } from "node:path";
import ts from "typescript";
import { GENERATED } from "./markdown.js";

const CHUNK_HASH = /-[\w-]{8}(?=\.(?:js|d\.ts)\b)/g;

/** The compiler writes the members of inferred types in an order that differs from build to build. */
function inStableOrder(source: ts.SourceFile): ts.SourceFile {
  const sorted = <Member extends ts.Node>(members: readonly Member[]) =>
    members.toSorted((a, b) => (a.getText(source) < b.getText(source) ? -1 : 1));
  const visit = (node: ts.Node): ts.Node => {
    const ordered = ts.isTypeLiteralNode(node)
      ? ts.factory.createTypeLiteralNode(sorted(node.members))
      : ts.isUnionTypeNode(node)
        ? ts.factory.createUnionTypeNode(sorted(node.types))
        : node;
    return ts.visitEachChild(ordered, visit, undefined);
  };
  return visit(source) as ts.SourceFile;
}

function declarationsIn(path: string): string {
  const source = inStableOrder(ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest));
  return ts
    .createPrinter({ removeComments: true })
    .printFile(source)
    .replace(/^ +private .*\n/gm, "")
    .replace(/^( +readonly (?:cost|meaning|remedy|otherwise):) ".*";$/gm, "$1 string;")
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
