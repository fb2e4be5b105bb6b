// Every string that is put into a template is cleaned and escaped. Only a template itself can make markup.
import { excerpt, type Status } from "@ledger/findings";
import type { Clean } from "../shared.js";

export type Content = Markup | Reworded | string | number | false | undefined | readonly Content[];

/** Text that is cut or changed. That must follow the masking, which would no longer know a secret. */
export type Reworded = (clean: Clean) => string;

export interface Markup {
  literals: readonly string[];
  values: readonly Content[];
}

export function html(literals: readonly string[], ...values: Content[]): Markup {
  return { literals, values };
}

const escaped = (text: string) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

export function serialise(content: Content, clean: Clean): string {
  if (content === false || content === undefined) return "";
  if (typeof content === "number") return String(content);
  if (typeof content === "string") return escaped(clean(content));
  if (typeof content === "function") return escaped(content(clean));
  if (!("literals" in content)) return content.map((item) => serialise(item, clean)).join("");
  return content.literals
    .map((literal, at) => literal.replace(/\n\s+/g, "\n") + serialise(content.values[at], clean))
    .join("");
}

export function badge(status: Status): Markup {
  return html`<span class="badge ${status}">${status}</span>`;
}

export function copyable(command: string): Markup {
  return html`<span class="copyable"><code class="command">${command}</code><button type="button" class="copy">Copy</button></span>`;
}

export function sentence(words: string): Reworded {
  return (clean) =>
    clean(words)
      .replace(/^./, (first) => first.toUpperCase())
      .replace(/(?<![.?])$/, ".");
}

export function shortened(text: string, length: number): Reworded {
  return (clean) => excerpt(clean(text), length);
}

/** A share of a chart's width. The page's policy forbids style attributes, so charts are SVG. */
export function percent(part: number, whole: number): string {
  return `${whole === 0 ? 0 : Number(((100 * part) / whole).toFixed(3))}%`;
}
