// Whether a shell script always ends before it gets to what follows. In doubt it does not: a false alarm is worse.

const QUOTED = String.raw`'[^']*'|"(?:\\.|\$\([^()]*\)|(?!\$\([^()]*\))[^"\\])*"|\x60[^\x60]*\x60|\$\{[^}]*\}|\$\([^()]*\)|\\.`;
const WORD = String.raw`(?:${QUOTED}|[^\s;&|()<>'"\x60\\])+`;
const REDIRECTION = String.raw`(?:\d*|&|\{\w+\})(?:<<<|<<-?|[<>]&|>>|>\||<>|[<>])[ \t]*${WORD}`;
const TOKEN = new RegExp(String.raw`[ \t]+|\\\n|#[^\n]*|${REDIRECTION}|&&|\|\||[\n;&|()<>]|${WORD}`, "sy");
const IS_REDIRECTION = /^(?:\d*|&|\{\w+\})[<>]/;
const CLOSERS = new Map(
  Object.entries({ if: "fi", case: "esac", for: "done", select: "done", while: "done", until: "done", "{": "}" }),
);
/** A command follows these. */
const LEADING = new Set(["if", "then", "elif", "else", "while", "until", "do", "{", "!"]);

/** The line of the first `exit`, or `exec` of a program, that no condition, loop, function or subshell holds. */
export function earlyExitIn(script: string): number | undefined {
  const open: string[] = [];
  let words: string[] = [];
  let [start, isChained] = [0, false];
  for (const { token, at } of tokensOf(script)) {
    if (token === "(") open.push(")");
    // The one after a pattern of `case` closes nothing.
    if (token === ")" && open.at(-1) === ")") {
      open.pop();
      words = [];
    } else if (/^(?:[\n;&|()]|&&|\|\|)$/.test(token)) {
      const isOwnShell = token !== "|" && token !== "&";
      if (open.length === 0 && !isChained && isOwnShell && endsScript(words))
        return script.slice(0, start).split("\n").length;
      if (token !== "\n" || words.length > 0) isChained = /^(?:&&|\|\|?)$/.test(token);
      words = [];
    } else if (words.length === 0 || (token === "{" && words[0] === "function")) {
      const closer = CLOSERS.get(token);
      if (closer) open.push(closer);
      else if (token === open.at(-1)) open.pop();
      words = LEADING.has(token) || /^\w+=/.test(token) ? [] : [token];
      start = at;
    } else words.push(token);
  }
  return undefined;
}

/** With only redirections, `exec` goes on. */
function endsScript([name, ...rest]: string[]): boolean {
  return name === "exit" || (name === "exec" && rest.length > 0 && !rest.some((word) => /^[<>]$/.test(word)));
}

/** Words and operators, up to anything that is not understood. */
function* tokensOf(script: string): Generator<{ token: string; at: number }> {
  const hereDocuments: string[] = [];
  for (let next = 0; next < script.length; ) {
    const at = next;
    TOKEN.lastIndex = at;
    const token = TOKEN.exec(script)?.[0];
    if (token === undefined) return;
    next += token.length;
    const delimiter = /^\d*<<(?!<)-?\s*(.*)/.exec(token)?.[1];
    if (delimiter) hereDocuments.push(delimiter.replace(/['"\\]/g, ""));
    for (const end of token === "\n" ? hereDocuments.splice(0) : []) {
      const lines = script.slice(next).split("\n");
      const last = lines.findIndex((line) => line.replace(/^\t+/, "") === end);
      if (last < 0) return;
      next += lines.slice(0, last + 1).join("\n").length + 1;
    }
    const isRedirection = token.length > 1 && IS_REDIRECTION.test(token);
    if (!isRedirection && !/^(?:[ \t#]|\\\n$)/.test(token)) yield { token, at };
  }
}
