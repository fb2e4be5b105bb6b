// Brackets and blocks, which is all the structure that the reader of inline scripts needs.
import { type Language, type Token, tokenize } from "./tokens.js";

export type Node = Token | Group;

/** `text` is the opening bracket. A Python block has `:`. */
export interface Group {
  kind: "group";
  text: string;
  nodes: Node[];
}

const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const PYTHON_BLOCK = /^(?:async|def|class|if|elif|else|for|while|with|try|except|finally)$/;
const BRACE_BLOCK = /^(?:async|function|sub|class|if|unless|elsif|else|for|foreach|while|try|catch|finally)$/;
/** A line that ends in one of these, or is followed by one, goes on. */
const JOINS = /^(?:[.,+?:=]|=>|&&|\|\||\?\?|\\)$/;

export function treeOf(source: string, language: Language): Node[] {
  const open: Group[] = [{ kind: "group", text: "", nodes: [] }];
  for (const token of tokenize(source, language)) {
    const inner = open.at(-1) as Group;
    const text = wordOf(token);
    if (Object.hasOwn(CLOSERS, text))
      inner.nodes.push(open[open.push({ kind: "group", text, nodes: [] }) - 1] as Group);
    else if (text === CLOSERS[inner.text]) open.pop();
    else if (!isBreak(token) || inner.text === "" || (inner.text === "{" && language !== "python"))
      inner.nodes.push(token);
  }
  const nodes = open[0]?.nodes ?? [];
  return language === "python" ? withBlocks(nodes) : nodes;
}

/** A name or an operator. Strings and groups have none. */
export function wordOf(node: Node | undefined): string {
  return node?.kind === "name" || node?.kind === "other" ? node.text : "";
}

export function isGroup(node: Node | undefined, ...brackets: string[]): node is Group {
  return node?.kind === "group" && brackets.includes(node.text);
}

export function innerOf(node: Node | undefined): Node[] {
  return node?.kind === "group" ? node.nodes : [];
}

export function indexOf(nodes: Node[], ...words: string[]): number {
  return nodes.findIndex((node) => words.includes(wordOf(node)));
}

export function split(nodes: Node[], ...separators: string[]): Node[][] {
  const parts: Node[][] = [[]];
  for (const node of nodes) {
    if (separators.includes(wordOf(node))) parts.push([]);
    else if (!isBreak(node)) parts.at(-1)?.push(node);
  }
  return parts.filter((part) => part.length > 0);
}

function isBreak(node: Node | undefined): boolean {
  return wordOf(node).startsWith("\n");
}

export function statementsOf(nodes: Node[], language: Language): Node[][] {
  const statements: Node[][] = [[]];
  for (const [at, node] of nodes.entries()) {
    const current = statements.at(-1) as Node[];
    const isHeader = language !== "ruby" && BRACE_BLOCK.test(wordOf(current[0]));
    const awaitsBody = isHeader && current.length <= 2;
    const goesOn = awaitsBody || JOINS.test(wordOf(current.at(-1))) || JOINS.test(wordOf(nodes[at + 1]));
    if (wordOf(node) === ";" || (isBreak(node) && !goesOn)) statements.push([]);
    else if (!isBreak(node) && wordOf(node) !== "\\") current.push(node);
    if (isGroup(node, ":") || (isHeader && language !== "python" && isGroup(node, "{"))) statements.push([]);
  }
  return statements.filter((statement) => statement.length > 0);
}

/** Turns what follows a header's colon, on its line and indented below it, into a group. */
function withBlocks(nodes: Node[]): Node[] {
  const open = [{ indent: -1, nodes: [] as Node[] }];
  let indent = 0;
  let first = "";
  for (const [at, node] of nodes.entries()) {
    if (isBreak(node)) {
      if (isBreak(nodes[at + 1]) || wordOf(nodes[at - 1]) === "\\") continue;
      indent = node.text.length - 1;
      while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    }
    const inner = open.at(-1)?.nodes ?? [];
    if (wordOf(node) === ":" && PYTHON_BLOCK.test(first)) {
      open.push({ indent, nodes: [] });
      inner.push({ kind: "group", text: ":", nodes: open.at(-1)?.nodes ?? [] });
      first = " ";
    } else {
      inner.push(node);
      first = isBreak(node) ? "" : first || wordOf(node) || " ";
    }
  }
  return open[0]?.nodes ?? [];
}
