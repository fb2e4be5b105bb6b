// The only module that knows which parser is used.
import { forEachChild, parse, type SyntaxNode, type Word } from "unbash";

export type * from "unbash";

export { parse as parseScript };

/** Reads text that is known to be at most one word. */
export function parseWord(text: string): Word | undefined {
  const command = parse(`: ${text}`).commands[0]?.command;
  return command?.type === "Command" ? command.suffix.find((item) => item.type === "Word") : undefined;
}

export function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => children.push(child));
  return children;
}
