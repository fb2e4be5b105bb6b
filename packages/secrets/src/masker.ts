import { isJsonObject, type JsonValue } from "@ledger/findings";
import type { Span } from "./rule.js";
import { type Env, MIN_SECRET_LENGTH, matcherOf, RULES, secretValuesIn } from "./rule-set.js";

export const REDACTED = "[REDACTED]";

/** Endings that make the start of a credential look like a whole one again. */
const COMPLETIONS = [
  ...Array.from({ length: 16 }, (_, length) => "0".repeat(length + 1)),
  "0".repeat(40),
  "0@",
  ".eyJ00000000.00000000",
  ".00000000",
];
const MIN_CUT_LENGTH = 4;

function placesOf(secret: string, text: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1)) spans.push([at, at + secret.length]);
  return spans;
}

/** Where `text` ends with the start of `secret`. */
function startOfCut(secret: string, text: string): number | undefined {
  for (let length = Math.min(secret.length, text.length); length >= MIN_CUT_LENGTH; length--)
    if (text.endsWith(secret.slice(0, length))) return text.length - length;
  return undefined;
}

function withMasks(text: string, spans: Span[]): string {
  let masked = "";
  let copied = 0;
  for (const [index, [start, end]] of spans.sort(([a], [b]) => a - b).entries()) {
    // Secrets that overlap or touch become one mask, so that no piece of either shows.
    if (index === 0 || start > copied) masked += text.slice(copied, start) + REDACTED;
    copied = Math.max(copied, end);
  }
  return masked + text.slice(copied);
}

/** Replaces secrets: the values of the environment's secret variables, and anything shaped like a credential. */
export class Masker {
  private readonly literals: string[];
  private readonly match = matcherOf(RULES);

  /** `escaped` gives the form that a value has in text that the caller has written. */
  constructor(env: Env, escaped = (value: string) => value) {
    // A message that quotes a value holds it as JSON.
    const forms = secretValuesIn(env).flatMap((value) => [value, escaped(value), JSON.stringify(value).slice(1, -1)]);
    this.literals = [...new Set(forms)];
  }

  text(text: string): string {
    return withMasks(text, this.findSecrets(text));
  }

  /** For a finding's message, which quotes a value as JSON and may cut it short with "…", and a secret with it. */
  message(text: string): string {
    // The letter of an escape would run into the word after it.
    const spaced = text.replace(/\\(?:u[0-9a-f]{4}|[bfnrt])/g, (sequence) => " ".repeat(sequence.length));
    const spans = [...new Set([text, spaced])].flatMap((form) => this.findSecrets(form));
    for (let cut = text.indexOf("…"); cut >= 0; cut = text.indexOf("…", cut + 1)) {
      const starts = [
        ...COMPLETIONS.flatMap((rest) =>
          this.findSecrets(spaced.slice(0, cut) + rest).flatMap(([start, end]) =>
            start < cut && end > cut ? start : [],
          ),
        ),
        ...this.literals.flatMap((secret) => startOfCut(secret, text.slice(0, cut)) ?? []),
      ];
      for (const start of starts) spans.push([start, cut]);
    }
    return withMasks(text, spans);
  }

  findsEnvironmentSecretIn(text: string): boolean {
    return this.literals.some((secret) => text.includes(secret));
  }

  /** Keys are masked too, since a note shows an unexpected object whole. */
  value<Value extends JsonValue | undefined>(value: Value): Value {
    if (typeof value === "string") return this.text(value) as Value;
    if (Array.isArray(value)) return value.map((item) => this.value(item)) as Value;
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.value(item)])) as Value;
  }

  private findSecrets(text: string): Span[] {
    if (text.length < MIN_SECRET_LENGTH) return [];
    const spans = this.match(text).flatMap(({ parts }) => parts);
    return this.literals.reduce((all, secret) => all.concat(placesOf(secret, text)), spans);
  }
}
