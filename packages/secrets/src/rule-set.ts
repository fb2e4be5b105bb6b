import type { Rule, Span } from "./rule.js";
import { SECRETLINT } from "./secretlint.js";
import { BY_CONTEXT, LOOSE, SHAPES } from "./shapes.js";

export type Env = Readonly<Record<string, string | undefined>>;

export const RULES: Rule[] = [...SHAPES, ...SECRETLINT, ...BY_CONTEXT, ...LOOSE];
export const MIN_SECRET_LENGTH = 8;
const SECRET_NAME = /(?:^|_)(?:TOKEN|KEY|SECRET|PASSWORD)$|_CREDENTIAL[A-Z_]*$/;

export interface Match {
  kind: string;
  parts: Span[];
}

/** Most texts hold no secret, and cost one search. */
export function matcherOf(rules: Rule[]): (text: string) => Match[] {
  const anyCue = new RegExp(rules.map(({ cue }) => cue.source).join("|"));
  return (text) =>
    anyCue.test(text)
      ? rules.flatMap(({ kind, cue, find }) => (cue.test(text) ? find(text).map((parts) => ({ kind, parts })) : []))
      : [];
}

export function secretValuesIn(env: Env): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    SECRET_NAME.test(name.toUpperCase()) && value !== undefined && value.length >= MIN_SECRET_LENGTH ? value : [],
  );
}
