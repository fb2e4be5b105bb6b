// Adds and removes members of a JSON document with comments, such that removing one gives back the bytes from before
// it was added. jsonc-parser's own edits would reformat the neighbouring lines.
import { HarnError, type JsonPath } from "@ledger/findings";
import { createScanner, getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";

export class JsonText {
  private readonly indent: string;
  private readonly eol: string;
  private root: Node;

  constructor(
    public text: string,
    private readonly name: string,
  ) {
    this.indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    this.eol = text.includes("\r\n") ? "\r\n" : "\n";
    this.root = this.parse();
  }

  value(path: JsonPath): unknown {
    const node = this.nodeAt(path);
    return node && getNodeValue(node);
  }

  /** Adds a last member to an object, or with no `key` to an array. */
  append(path: JsonPath, key: string | undefined, value: unknown): void {
    const container = this.nodeAt(path) as Node;
    const json = `${key === undefined ? "" : `${JSON.stringify(key)}: `}${JSON.stringify(value, null, this.indent)}`;
    const member = `\n${json}`.replaceAll("\n", this.eol + this.indent.repeat(path.length + 1));
    const at = this.text.slice(0, endOf(container) - 1).trimEnd().length;
    const last = container.children?.at(-1);
    const hasTrailingComma = last && this.commaAfter(last) !== undefined;
    // After a line comment, the closing bracket is already on a line of its own.
    this.splice(at, at, hasTrailingComma ? `${member},` : member);
    if (last && !hasTrailingComma) this.splice(endOf(last), endOf(last), ",");
    this.root = this.parse();
  }

  replace(path: JsonPath, value: string): void {
    const node = this.nodeAt(path) as Node;
    this.splice(node.offset, endOf(node), JSON.stringify(value));
    this.root = this.parse();
  }

  remove(path: JsonPath): void {
    const value = this.nodeAt(path) as Node;
    const node = value.parent?.type === "property" ? value.parent : value;
    const siblings = node.parent?.children ?? [];
    const own = this.commaAfter(node);
    const previous = siblings[siblings.indexOf(node) - 1];
    const before = own === undefined && previous ? this.commaAfter(previous) : undefined;
    if (own !== undefined) this.splice(own, own + 1, "");
    // The line break before it goes too, unless a line comment needs it.
    const lead = this.text.slice(0, node.offset).trimEnd();
    const endsComment = /\/\/[^\n"]*$/.test(lead) && !/^[ \t]*\r?\n/.test(this.text.slice(endOf(node)));
    this.splice(endsComment ? node.offset : lead.length, endOf(node), "");
    if (before !== undefined) this.splice(before, before + 1, "");
    this.root = this.parse();
  }

  /** True for a container that holds only the line break that we put there. One that was `{}` or `[]` has none. */
  isHusk(path: JsonPath): boolean {
    const node = this.nodeAt(path);
    return node !== undefined && /^[[{]\s+[\]}]$/.test(this.text.slice(node.offset, endOf(node)));
  }

  private splice(start: number, end: number, text: string): void {
    this.text = this.text.slice(0, start) + text + this.text.slice(end);
  }

  private commaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.text, true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  }

  // Of repeated keys the last counts, as it does for the agent.
  private nodeAt(path: JsonPath): Node | undefined {
    return path.reduce<Node | undefined>((node, step) => {
      if (typeof step === "number") return node?.children?.[step];
      const members = node?.type === "object" ? node.children : [];
      return members?.findLast(({ children }) => children?.[0]?.value === step)?.children?.[1];
    }, this.root);
  }

  private parse(): Node {
    const errors: ParseError[] = [];
    const root = parseTree(this.text.replace(/^\ufeff/, " "), errors, { allowTrailingComma: true });
    const [first] = errors;
    if (root?.type === "object" && !first) return root;
    const line = this.text.slice(0, first?.offset).split("\n").length;
    const why = first
      ? `it does not parse (${printParseErrorCode(first.error)} on line ${line})`
      : "it is not a JSON object";
    throw new HarnError("bad_target", `${this.name} was left alone: ${why}`);
  }
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
