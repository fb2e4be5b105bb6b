// One forgiving reader for all inline scripts. It knows no control flow: it finds assignments and calls, works out
// which strings reach each call, and steps over whatever else it meets.
import type { Call } from "../programs/call.js";
import { UNKNOWN } from "../unknown.js";
import { followCall } from "./calls.js";
import { type Language, type Token, tokenize } from "./tokens.js";
import { ANY, combine, concatenate, joinPaths, sliced, type Value } from "./values.js";

interface Scope {
  language: Language;
  call: Call;
  argv: string[];
  variables: Map<string, Value>;
  /** The arguments that each plain name was called with. */
  calls: Map<string, Value[]>;
}

/** An expression's value, and its dotted name for as long as it is nothing but names. */
interface Term {
  value: Value;
  name: string;
}

const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
/** Perl and Ruby call these without brackets. */
const BARE_CALL = /^(?:open|unlink|rename|truncate|system|chdir|glob|(?:File|FileUtils|IO|Dir)\.\w+)$/;
const KEYWORD = /^(?:my|our|const|let|var|new|await|return|with)$/;

export function readCode(source: string, language: Language, argv: string[], call: Call): void {
  const tokens = tokenize(source, language);
  const calls = new Map<string, Value[]>();
  // A function is defined before it is called, so only a second pass knows its arguments.
  for (let pass = 0; pass < 2; pass++)
    new Reader(tokens, { language, call: { ...call }, argv, variables: new Map(), calls }).items();
}

class Reader {
  private at = 0;

  constructor(
    private readonly tokens: Token[],
    private readonly scope: Scope,
  ) {}

  /** Reads up to a closing bracket, and gives one value for each stretch between commas. */
  items(closer?: string): Value[] {
    const items: Value[] = [];
    let isOpen = false;
    while (this.at < this.tokens.length && !(closer && this.take(closer))) {
      if (this.take(",")) isOpen = false;
      else if (!this.take("\n")) {
        const value = this.expression();
        if (!isOpen) items.push(value);
        isOpen = true;
      }
    }
    return items;
  }

  private peek(ahead = 0): string | undefined {
    const token = this.tokens[this.at + ahead];
    return token?.kind === "string" ? '"' : token?.text;
  }

  private take(...texts: string[]): boolean {
    const isThere = texts.includes(this.peek() ?? "");
    if (isThere) this.at++;
    return isThere;
  }

  private expression(): Value {
    while (KEYWORD.test(this.peek() ?? "")) this.at++;
    const bound = this.binding();
    if (bound) return bound;
    let { value } = this.term();
    for (;;) {
      const isPerl = this.scope.language === "perl";
      if (this.take(isPerl ? "." : "+")) value = concatenate([value, this.term().value]);
      else if (this.take("/")) value = joinPaths([value, this.term().value]);
      else if (this.take("||", "??", "or")) value = [...value, ...this.expression()];
      else if (this.take("%"))
        value = combine([value, this.term().value], (text, item) => text.replace("%s", () => item));
      else if (this.take("as")) this.scope.variables.set(this.tokens[this.at++]?.text ?? "", value);
      else return value;
    }
  }

  /** An assignment, the head of a loop, or that of a function. */
  private binding(): Value | undefined {
    const { variables, calls } = this.scope;
    const [name = "", next] = [this.peek(), this.peek(1)];
    if (/^(def|function)$/.test(name) && this.peek(2) === "(") {
      this.at += 3;
      const args = calls.get(next ?? "") ?? [];
      for (let index = 0; this.at < this.tokens.length && !this.take(")"); this.at++) {
        if (this.peek() === ",") index++;
        else variables.set(this.peek() ?? "", args[index] ?? ANY);
      }
      return ANY;
    }
    const head = this.tokens.slice(this.at, this.at + 12).map(({ kind, text }) => (kind === "string" ? '"' : text));
    const unpacked = /^(?:[[(] [$\w ,]+ [\])]|\w+(?: , \w+)+) = /.exec(head.join(" "))?.[0];
    if (unpacked && this.peek(-1) !== "(" && this.peek(-1) !== ",") {
      this.at += unpacked.trim().split(" ").length;
      const items = this.expression();
      for (const [at, item] of (unpacked.match(/[$\w]+/g) ?? []).entries()) variables.set(item, [items[at] ?? UNKNOWN]);
      return ANY;
    }
    if (this.tokens[this.at]?.kind !== "name" || !/^(=|in|of)$/.test(next ?? "")) return undefined;
    const isLoop = this.tokens.slice(Math.max(0, this.at - 3), this.at).some(({ text }) => text === "for");
    if (next !== "=" && !isLoop) return undefined;
    // In Python, `f(name=…)` names an argument.
    const isKeyword = this.scope.language === "python" && /^[(,]$/.test(this.peek(-1) ?? "") && next === "=";
    this.at += 2;
    while (this.take("\n"));
    const value = this.expression();
    if (!isKeyword) variables.set(name, value);
    return value;
  }

  private term(): Term {
    const isOperator = this.tokens[this.at]?.kind === "other" && !Object.hasOwn(CLOSERS, this.peek() ?? "");
    let term = this.primary();
    if (isOperator) return term;
    for (let receiver: Value | undefined; ; ) {
      const isMember = this.scope.language === "perl" ? this.take("->", "::") : this.take(".", "::");
      if (isMember) {
        const member = this.tokens[this.at++]?.text ?? "";
        receiver = term.value.some((text) => text !== UNKNOWN) ? term.value : undefined;
        term = { name: `${term.name}.${member}`, value: this.lookUp(term, member) };
        if (member === "parent") term.value = this.invoke(term.name, receiver, [], "");
      } else if (this.peek() === "(" || this.isBareCall(term.name)) {
        term = { name: "", value: this.callOf(term.name, receiver) };
        receiver = undefined;
      } else if (this.peek() === "[" || (this.peek() === "{" && term.name === "$ENV")) {
        const key = this.tokens[this.at + 1]?.text ?? "";
        const isSlice = this.peek(2) === ":";
        this.items(CLOSERS[this.tokens[this.at++]?.text ?? ""]);
        term = { name: "", value: isSlice ? sliced(term.value, key) : this.lookUp(term, key) };
      } else return term;
    }
  }

  private primary(): Term {
    const token = this.tokens[this.at++];
    if (token?.kind === "string") return { name: "", value: this.interpolate(token) };
    const text = token?.text ?? "";
    if (token?.kind === "name") {
      const isArgv = /^(@?ARGV)$/.test(text) && this.peek() !== "[";
      return { name: text, value: isArgv ? this.scope.argv : (this.scope.variables.get(text) ?? ANY) };
    }
    const items = Object.hasOwn(CLOSERS, text) ? this.items(CLOSERS[text]).flat() : [];
    return { name: "", value: items.length > 0 && text !== "{" ? items : ANY };
  }

  private lookUp({ name, value }: Term, key: string): Value {
    const { argv, call } = this.scope;
    if (/(argv|ARGV)$/.test(name)) return [argv[Number(key)] ?? UNKNOWN];
    if (key === "argv") return argv;
    if (/(\.env|environ|ENV)$/.test(name)) return [call.variable(key)];
    return /^\d+$/.test(key) && value.length > 1 ? [value[Number(key)] ?? UNKNOWN] : ANY;
  }

  private isBareCall(name: string): boolean {
    const startsValue = this.tokens[this.at] !== undefined && this.tokens[this.at]?.kind !== "other";
    return /perl|ruby/.test(this.scope.language) && BARE_CALL.test(name) && startsValue;
  }

  private callOf(name: string, receiver: Value | undefined): Value {
    const start = this.at + 1;
    let args: Value[];
    if (this.take("(")) {
      const parameter = this.peek() === "(" ? this.peek(1) : this.peek();
      if (receiver && /\.(forEach|map)$/.test(name)) this.scope.variables.set(parameter ?? "", receiver);
      args = this.items(")");
    } else {
      args = [this.expression()];
      while (this.take(",")) args.push(this.expression());
    }
    if (/^\w+$/.test(name) && !this.scope.calls.has(name)) this.scope.calls.set(name, args);
    if (receiver && name.endsWith(".slice")) return sliced(receiver, this.tokens[start]?.text);
    const written = this.tokens.slice(start, Math.min(this.at, start + 64));
    return this.invoke(
      name,
      receiver,
      args,
      written.map(({ kind, text }) => (kind === "string" ? '"' : text)).join(" "),
    );
  }

  private invoke(name: string, receiver: Value | undefined, args: Value[], source: string): Value {
    return followCall({ name: name.replace(/Sync$/, ""), receiver, args, source }, this.scope.call);
  }

  private interpolate({ text, interpolation }: Token): Value {
    const pieces = interpolation ? text.split(interpolation) : [text];
    const valueIn = (code: string) => new Reader(tokenize(code, this.scope.language), this.scope).items()[0] ?? ANY;
    return concatenate(pieces.map((piece, at) => (at % 2 === 0 ? [piece] : valueIn(piece))));
  }
}
