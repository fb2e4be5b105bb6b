// Writes docs/defects.md from the tables that `harn explain` prints. With --check, fails if the page is out of date.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";

type Entry = Record<"code" | "group" | "severity" | "fix" | "meaning" | "remedy", string>;

const root = join(import.meta.dirname, "..");
const path = join(root, "docs/defects.md");
const listing = execFileSync(process.execPath, [join(root, "apps/harn/bin/harn.cjs"), "explain", "--json"]);
const entries: Entry[] = JSON.parse(listing.toString()).defects;

/** Sets field names and flags as code. */
function withCode(text: string): string {
  return text.replace(/--[a-z]+|\b\w*_\w+/g, "`$&`");
}

function section(group: string): string {
  const rows = entries
    .filter((entry) => entry.group === group)
    .map(
      ({ code, severity, fix, meaning, remedy }) =>
        `| \`${code}\` | ${severity} | ${fix} | ${withCode(meaning)} | ${withCode(remedy)} |`,
    );
  return [`## ${group}`, "", "| Code | Severity | Fix | Meaning | Remedy |", "|---|---|---|---|---|", ...rows].join(
    "\n",
  );
}

const page = `# Defects

<!-- Generated from the defect tables by \`pnpm docs:generate\`. -->

\`harn explain CODE\` prints any of these. A \`note\` never fails a check; \`warn\` and \`alert\` do. A \`safe\` fix is part of
every repair, and an \`opt-in\` one is made only on request.

${[...new Set(entries.map(({ group }) => group))].map(section).join("\n\n")}
`;

if (!process.argv.includes("--check")) {
  fs.writeFileSync(path, page);
} else if (fs.readFileSync(path, "utf8") !== page) {
  console.error("docs/defects.md is out of date: run `pnpm docs:generate`.");
  process.exitCode = 1;
}
