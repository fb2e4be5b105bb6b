import { BACKSLASH, CLOSE_BRACE, CLOSE_BRACKET, OPEN_BRACE, OPEN_BRACKET, QUOTE } from "../ascii.js";
import { MAX_DEPTH } from "../limits.js";

/** The JSON value of `text`, or undefined when it has none within the nesting limit. */
export function parseJson(text: string): unknown {
  // A long line is mostly strings, so its value is quicker to measure than its text. A huge one is not worth building.
  const isLong = text.length > 4096 && text.length < 4 * 1024 * 1024;
  if (!isLong && isTooDeep(text)) return undefined;
  try {
    const value = JSON.parse(text);
    return isLong && isDeeperThan(MAX_DEPTH, value) ? undefined : value;
  } catch {
    return undefined;
  }
}

/** Valid JSON text without the white space between its values. Every value keeps its spelling. */
export function compactJson(text: string): string {
  return text.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, "$1");
}

/** Why `parseJson` gives nothing for `text`. */
export function whyNotJson(text: string): string {
  if (isTooDeep(text)) return `nested more than ${MAX_DEPTH} levels deep`;
  try {
    JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = Number(/at position (\d+)/.exec(message)?.[1]);
    const near = Number.isNaN(position)
      ? ""
      : `, near: ${text.slice(Math.max(0, position - 20), position + 10).trim()}`;
    return `not JSON: ${message.replace(/ is not valid JSON$/, "")}${near}`;
  }
  return "not JSON";
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  for (const member of Array.isArray(value) ? value : Object.values(value))
    if (isDeeperThan(levels - 1, member)) return true;
  return false;
}

function isTooDeep(text: string): boolean {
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
