// The only module that knows which parser is used.
import { forEachChild, type ParsedScript, parse, type SyntaxNode, type Word } from "unbash";

export type {
  AndOr,
  Assignment,
  Case,
  Command,
  CompoundList,
  Elif,
  For,
  ParameterExpansionPart,
  ParsedScript,
  Pipeline,
  Redirection,
  Select,
  SyntaxNode,
  TestExpression,
  While,
  Word,
  WordPart,
} from "unbash";

export function parseScript(source: string): ParsedScript {
  return parse(source);
}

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
