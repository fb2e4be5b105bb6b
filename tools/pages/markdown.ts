export const GENERATED = "<!-- Generated from the code by `pnpm docs:generate`. -->";

/** Sets field names, flags and placeholders as code. */
export function withCode(text: string): string {
  return text.replace(/\S*<\w+>[^\s,]*|--[a-z-]+|\b\w*_\w+|~\/\.\w+/g, "`$&`");
}

export function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}
