export type Language = "javascript" | "python" | "perl" | "ruby" | "awk";

export interface Token {
  kind: "string" | "name" | "other";
  /** Of a string, what is between the quotes. */
  text: string;
  /** For a string with expressions in it: matches each, with the expression in a group. */
  interpolation?: RegExp | undefined;
}

const PIECES = {
  string: String.raw`"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\`(?:\\.|[^\`\\])*\``,
  name: String.raw`[$@]?[A-Za-z_]\w*|\d+`,
  other: String.raw`=>|->|::|>>|[=!<>]=+|=~|\|\||&&|\+=|\?\?|\S|\n[ \t]*`,
};
// Where a value may start, a slash opens a pattern, whose quotes open no string.
const PATTERN = String.raw`(?<=(?:^|[(,=~:!&|;{])\s{0,4})/(?:\\.|\[[^\]\n]*\]|[^/\n\\])+/[a-z]*`;

/** Splits a script well enough to tell its strings from its code. Comments are dropped. */
export function tokenize(source: string, language: Language): Token[] {
  const comment = language === "javascript" ? String.raw`//.*?(?=\n|$)|/\*.*?\*/` : String.raw`(?<!\$)#[^\n]*`;
  const pattern = language === "python" ? "(?!)" : PATTERN;
  const scanner = new RegExp(
    `(${comment})|${pattern}|([frb]{0,2})(${PIECES.string})|(${PIECES.name})|${PIECES.other}`,
    "gs",
  );
  return [...source.matchAll(scanner)].flatMap(([text, isComment, prefix = "", string, name]): Token | [] => {
    if (isComment) return [];
    if (string === undefined) return { kind: name ? "name" : "other", text };
    const quotes = /^("""|''')./s.test(string) ? 3 : 1;
    const inner = string.slice(quotes, -quotes).replace(/\\(["'\\/])/g, "$1");
    return { kind: "string", text: inner, interpolation: interpolationOf(language, prefix + string.charAt(0)) };
  });
}

function interpolationOf(language: Language, opening: string): RegExp | undefined {
  if (language === "javascript") return opening === "`" ? /\$\{([^}]*)\}/g : undefined;
  if (language === "python") return opening.includes("f") ? /\{([^{}]*)\}/g : undefined;
  if (opening === "'" || language === "awk") return undefined;
  return language === "ruby" ? /#\{([^}]*)\}/g : /(\$\w+(?:\[\d+\]|\{\w+\})?)/g;
}
