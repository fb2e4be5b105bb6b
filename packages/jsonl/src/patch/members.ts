import { BACKSLASH, CLOSE_BRACE, CLOSE_BRACKET, COMMA, OPEN_BRACE, OPEN_BRACKET, QUOTE, SPACE } from "../ascii.js";

/** One entry of an object or array, as positions in the JSON text. */
export interface Member {
  key: string | number;
  start: number;
  valueStart: number;
  end: number;
}

/** Lists the members of the object or array that opens at `open`. The text must be valid JSON. */
export function listMembers(text: string, open: number): Member[] {
  const isObject = text.charCodeAt(open) === OPEN_BRACE;
  const members: Member[] = [];
  let start = skipSpace(text, open + 1);
  if (isCloser(text.charCodeAt(start))) return members;
  for (;;) {
    let key: string | number = members.length;
    let valueStart = start;
    if (isObject) {
      const keyEnd = endOfString(text, start);
      const raw = text.slice(start + 1, keyEnd - 1);
      key = raw.includes("\\") ? (JSON.parse(`"${raw}"`) as string) : raw;
      valueStart = skipSpace(text, skipSpace(text, keyEnd) + 1);
    }
    const end = endOfValue(text, valueStart);
    members.push({ key, start, valueStart, end });
    const after = skipSpace(text, end);
    if (text.charCodeAt(after) !== COMMA) return members;
    start = skipSpace(text, after + 1);
  }
}

export function skipSpace(text: string, from: number): number {
  let index = from;
  while (text.charCodeAt(index) <= SPACE) index++;
  return index;
}

function isCloser(code: number): boolean {
  return code === CLOSE_BRACE || code === CLOSE_BRACKET;
}

function endOfString(text: string, open: number): number {
  let index = open + 1;
  for (; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) break;
    if (code === BACKSLASH) index++;
  }
  return index + 1;
}

function endOfValue(text: string, start: number): number {
  let depth = 0;
  let index = start;
  while (index < text.length) {
    const code = text.charCodeAt(index);
    if (depth === 0 && (code === COMMA || code <= SPACE || isCloser(code))) break;
    if (code === OPEN_BRACE || code === OPEN_BRACKET) depth++;
    else if (isCloser(code)) depth--;
    index = code === QUOTE ? endOfString(text, index) : index + 1;
  }
  return index;
}
