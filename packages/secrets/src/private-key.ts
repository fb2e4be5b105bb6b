// Tools show a key's lines numbered, as a diff, as the items of an array or cut short, so each is a part of its own.
import type { Rule, Span } from "./rule.js";

const BEGIN = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----/;
/** What may stand between two lines. It never reaches into another member of a JSON object. */
const GAP = String.raw`(?:(?!"\s*:|-----)[^])`;
const LINE = String.raw`${GAP}{0,120}?([A-Za-z0-9/][A-Za-z0-9+/=]{39,})(?![A-Za-z0-9+/=]|"\s*:)`;
const LAST_LINE =
  /[^A-Za-z:]{0,24}?(?<![,[\d])([A-Za-z0-9+/=]{0,36}[A-Za-z=][A-Za-z0-9+/=]{0,39})[^A-Za-z:]{0,24}?-----END/;
/** More than any key has. */
const MAX_CHARS = 32 * 1024;

function linesFrom(text: string, start: number): Span[] {
  const body = text.slice(start, start + MAX_CHARS);
  const spans: Span[] = [];
  const line = new RegExp(LINE, "yd");
  for (let found = line.exec(body); found; found = line.exec(body)) spans.push(found.indices?.[1] as Span);
  const last = Object.assign(new RegExp(LAST_LINE.source, "yd"), { lastIndex: spans.at(-1)?.[1] ?? 0 });
  const rest = spans.length > 0 && last.exec(body)?.indices?.[1];
  return [...spans, ...(rest ? [rest] : [])].map(([from, to]) => [start + from, start + to]);
}

export const privateKey: Rule = {
  kind: "private_key",
  cue: BEGIN,
  find: (text) =>
    [...text.matchAll(new RegExp(BEGIN, "g"))]
      .map((begin) => linesFrom(text, begin.index + begin[0].length))
      .filter((lines) => lines.length > 0),
};
