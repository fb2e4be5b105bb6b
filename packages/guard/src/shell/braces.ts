import { parse, type Word } from "unbash";

const MAX_WORDS = 512;

/** The words that `a{b,c}` stands for. As in bash, this is done on the text, before any other expansion. */
export function expandBraces(word: Word): Word[] {
  const words = [word];
  for (let at = 0; at < words.length && words.length < MAX_WORDS; ) {
    const parts = words[at]?.parts ?? [];
    const index = parts.findIndex(({ type }) => type === "BraceExpansion");
    if (index < 0) {
      at++;
      continue;
    }
    const texts = parts.map(({ text }) => text);
    const variants = alternativesOf((texts[index] ?? "").slice(1, -1));
    words.splice(at, 1, ...variants.flatMap((variant) => parseWord(texts.with(index, variant).join("")) ?? []));
  }
  return words;
}

/** Reads text that is known to be at most one word. */
function parseWord(text: string): Word | undefined {
  const command = parse(`: ${text}`).commands[0]?.command;
  return command?.type === "Command" ? command.suffix.find((item) => item.type === "Word") : undefined;
}

function alternativesOf(inner: string): string[] {
  const alternatives = [""];
  let depth = 0;
  for (const [token] of inner.matchAll(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|./gs)) {
    if (token === "{" || token === "(") depth++;
    if (token === "}" || token === ")") depth--;
    if (token === "," && depth === 0) alternatives.push("");
    else alternatives[alternatives.length - 1] += token;
  }
  // No protected name has a number in it, so the ends of a range can stand for all of it.
  return alternatives.length > 1 ? alternatives : inner.split("..").slice(0, 2);
}
