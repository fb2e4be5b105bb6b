import { STORES } from "../../packages/doctor/src/stores.js";
import { GENERATED, table, withCode } from "./markdown.js";

export function defectsPage(): string {
  const sections = STORES.flatMap(({ defects }) => Object.entries(defects)).map(([group, defects]) => {
    const rows = Object.entries(defects).map(([code, { severity, fix, meaning, remedy, otherwise = "" }]) => [
      ...[`\`${code}\``, severity, fix],
      ...[meaning, `${remedy} ${otherwise}`.trim()].map(withCode),
    ]);
    return `## ${group}\n\n${table(["Code", "Severity", "Fix", "Meaning", "Remedy"], rows)}`;
  });
  return `# Defects

${GENERATED}

\`harn explain CODE\` prints any of these. A \`note\` never fails a check; \`warn\` and \`alert\` do. A \`safe\` fix is part of
every repair, and an \`opt-in\` one is made only on request.

${sections.join("\n\n")}
`;
}
