import { orNothing } from "../disk.js";
import { globSource } from "../patterns.js";
import { isKnown, UNKNOWN } from "../unknown.js";
import type { ParameterExpansionPart, SyntaxNode, Word } from "./syntax.js";

interface Expander {
  text(word: Word): string;
  pattern(word: Word): string;
  substitutionsIn(node: SyntaxNode): void;
}

/** Longer than any path, and the patterns below take more than linear time. */
const MAX_LENGTH = 4096;

/** What follows the name in `${name…}`, applied to one value. */
export function applyOperation(
  operation: NonNullable<ParameterExpansionPart["operation"]>,
  value: string,
  words: Expander,
): string {
  if (operation.type === "Default") {
    const operand = words.text(operation.operand);
    // A variable that neither the command nor the environment sets is most likely unset.
    const isSet = value !== "" && value !== UNKNOWN;
    if (operation.operator.endsWith("+")) return isSet ? operand : "";
    return isSet || operation.operator.endsWith("?") ? value : operand;
  }
  if (operation.type === "Remove") {
    const glob = globSource(words.pattern(operation.operand));
    const rest = {
      "#": `^${glob.replaceAll(".*", ".*?")}(.*)$`,
      "##": `^${glob}(.*)$`,
      "%": `^(.*)${glob}$`,
      "%%": `^(.*?)${glob}$`,
    };
    return edit(value, rest[operation.operator], "s", (_, kept) => kept);
  }
  if (operation.type === "Replace") {
    const glob = globSource(words.pattern(operation.pattern));
    const source = { "/": glob, "//": glob, "/#": `^${glob}`, "/%": `${glob}$` }[operation.operator];
    const replacement = words.text(operation.replacement);
    return edit(value, source, operation.operator === "//" ? "gs" : "s", () => replacement);
  }
  words.substitutionsIn(operation);
  return UNKNOWN;
}

function edit(value: string, source: string, flags: string, replacer: (all: string, group: string) => string): string {
  if (value.length > MAX_LENGTH || !isKnown(source)) return UNKNOWN;
  return orNothing(() => value.replace(new RegExp(source, flags), replacer)) ?? UNKNOWN;
}
