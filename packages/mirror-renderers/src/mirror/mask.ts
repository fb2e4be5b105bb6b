import { isJsonObject, type JsonValue } from "@ledger/findings";
import type { Context } from "@ledger/project";
import { inline } from "../markdown.js";

export const REDACTED = "[REDACTED]";

const SECRET_NAME = /(?:^|_)(?:TOKEN|KEY|SECRET|PASSWORD)$|_CREDENTIAL[A-Z_]*$/;
const MIN_SECRET_LENGTH = 8;

/** Secrets that can be told by their form. Where a pattern has a group, only that is the secret. */
const TOKEN_SHAPES = [
  /-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|$)/,
  /:\/\/([^\s/:@]*:[^\s/]+)@/,
  /\b[Bb]earer +((?=[\w.~+/-]*\d)[\w.~+/-]{20,}=*)/,
  /\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/,
  /\bsk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})/,
  /\b[sr]k_(?:live|test)_[A-Za-z0-9]{16,}/,
  /\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})/,
  /\bgl(?:pat|rt|dt|ptt)-[\w-]{20,}(?:\.[\w-]+)*/,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /\bAIza[\w-]{35}/,
  /\bx(?:ox[abeprs]|app)-[A-Za-z0-9-]{10,}/,
  /hooks\.slack\.com\/services\/([\w/]{20,})/,
  /\b(?:npm|hf)_[A-Za-z0-9]{30,}/,
  /\bpypi-AgE[\w-]{20,}/,
  /\bSG\.[\w-]{20,}\.[\w-]{20,}/,
];

/** Endings that make the start of a credential look like a whole one again. */
const COMPLETIONS = [
  ...Array.from({ length: 16 }, (_, length) => "0".repeat(length + 1)),
  "0".repeat(40),
  "0@",
  ".eyJ00000000.00000000",
  ".00000000",
];
const MIN_CUT_LENGTH = 4;

/** Where `text` ends with the start of `secret`. */
function startOfCut(secret: string, text: string): number | undefined {
  for (let length = Math.min(secret.length, text.length); length >= MIN_CUT_LENGTH; length--)
    if (text.endsWith(secret.slice(0, length))) return text.length - length;
  return undefined;
}

function withMasks(text: string, spans: [number, number][]): string {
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
  private readonly shapes = TOKEN_SHAPES.map(({ source }) => new RegExp(source, "gd"));
  private readonly anyShape = new RegExp(TOKEN_SHAPES.map(({ source }) => source).join("|"));

  constructor(env: Context["env"]) {
    const values = Object.entries(env).flatMap(([name, value]) =>
      SECRET_NAME.test(name.toUpperCase()) && value !== undefined && value.length >= MIN_SECRET_LENGTH ? value : [],
    );
    // A note that is already written, and a message that quotes a value, hold a secret in its escaped form.
    this.literals = [...new Set(values.flatMap((value) => [value, inline(value), JSON.stringify(value).slice(1, -1)]))];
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

  /** Text that this version has masked can hold only the secrets that the environment did not have then. */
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

  private findSecrets(text: string): [number, number][] {
    const spans: [number, number][] = [];
    if (text.length < MIN_SECRET_LENGTH) return spans;
    for (const secret of this.literals) {
      for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1))
        spans.push([at, at + secret.length]);
    }
    for (const shape of this.anyShape.test(text) ? this.shapes : []) {
      for (const { indices } of text.matchAll(shape)) spans.push((indices?.[1] ?? indices?.[0]) as [number, number]);
    }
    return spans;
  }
}
