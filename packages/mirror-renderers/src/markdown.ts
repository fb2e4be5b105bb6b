import { printable } from "@ledger/findings";

const PLAIN = /^[A-Za-z0-9 .,:;/()+-]*$/;
const ENTITIES: Record<string, string> = { "<": "&lt;", ">": "&gt;", "&": "&amp;" };

// Markdown's own syntax, then Obsidian's: maths, comments, highlights, tags and block ids.
// Characters that are inert where they stand (snake_case, "R&D", "#12") are left readable.
const HTML = /<|&(?=#?\w+;)/g;
const HTML_WITH_TAG_ENDS = /[<>]|&(?=#?\w+;)/g;
const INLINE_SYNTAX =
  /[\\`*[\]|$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|~(?=~)|%(?=%)|=(?==)|#(?!\d+(?![\p{L}\p{N}_/-]))|(?<=^|\s)\^/gu;
// The mask stays searchable. Its brackets are inert unless a link's target follows them.
const ESCAPED_REDACTION = /\\\[REDACTED\\\]([(:]?)/g;
const BLOCK_MARKER = /^(?:[-+=~:>]|\d+[.)](?=\s|$))/;

/** Record text for use inside a line or a table cell. It cannot end either, nor become markup. */
export function inline(text: string): string {
  if (PLAIN.test(text)) return text;
  return printable(text.toWellFormed().replace(/[\t\n\r\u2028\u2029]+/g, " "))
    .replace(INLINE_SYNTAX, "\\$&")
    .replace(text.includes("<") ? HTML_WITH_TAG_ENDS : HTML, (char) => ENTITIES[char] as string)
    .replace(ESCAPED_REDACTION, (_, next: string) => (next ? `[REDACTED]\\${next}` : "[REDACTED]"));
}

/** Record text as paragraphs: line breaks stay, but no line can open a heading, list, rule or code block. */
export function paragraphs(text: string): string {
  const escapeLine = (line: string) =>
    inline(line.trim()).replace(BLOCK_MARKER, (marker) => `${marker.slice(0, -1)}\\${marker.slice(-1)}`);
  return text
    .trim()
    .split(/\r\n?|\n/)
    .map(escapeLine)
    .join("\n");
}

/** The cells must be escaped already. */
export function table(header: readonly string[], rows: readonly string[][]): string {
  const line = (cells: readonly string[]) => `| ${cells.join(" | ")} |`;
  const rule = `|${header.map((title) => "-".repeat(title.length + 2)).join("|")}|`;
  return [line(header), rule, ...rows.map(line)].join("\n");
}

/** One bullet of `**Label:** value` pairs. A pair without a value is left out. */
export function bullet(pairs: Record<string, string | undefined>): string {
  const parts = Object.entries(pairs).flatMap(([label, value]) =>
    value === undefined ? [] : `**${label}:** ${value}`,
  );
  return `- ${parts.join(" · ")}`;
}

export function section(title: string, body: string): string {
  return `## ${title}\n\n${body}`;
}
