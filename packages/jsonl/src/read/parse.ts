import { BACKSLASH, CLOSE_BRACE, CLOSE_BRACKET, OPEN_BRACE, OPEN_BRACKET, QUOTE } from "../ascii.js";
import { MAX_DEPTH } from "../limits.js";

/** The JSON value of `text`, or undefined when it has none within the nesting limit. */
export function parseJson(text: string): unknown {
  if (isTooDeep(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isTooDeep(text: string): boolean {
  // Each level takes two characters and one opening bracket, which rules out nearly every line without a scan.
  if (text.length <= 2 * MAX_DEPTH || countUpToLimit(text, "{") + countUpToLimit(text, "[") <= MAX_DEPTH) return false;
  let depth = 0;
  let inString = false;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) inString = !inString;
    else if (inString) index += code === BACKSLASH ? 1 : 0;
    else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) depth--;
    else if ((code === OPEN_BRACE || code === OPEN_BRACKET) && ++depth > MAX_DEPTH) return true;
  }
  return false;
}

function countUpToLimit(text: string, char: string): number {
  let count = 0;
  for (let at = text.indexOf(char); at >= 0 && count <= MAX_DEPTH; at = text.indexOf(char, at + 1)) count++;
  return count;
}
