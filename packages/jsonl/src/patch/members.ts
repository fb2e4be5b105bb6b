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
  for (let quote = text.indexOf('"', open + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let before = quote - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((quote - before) % 2 === 1) return quote + 1;
  }
  return text.length;
}

// Up to the next bracket, or string with an escape. The count is bounded to keep the matcher's stack small.
const PLAIN_STRETCH = /[^"[\]{}]*(?:"[^"\\]*"[^"[\]{}]*){0,100}/y;

function endOfValue(text: string, start: number): number {
  let code = text.charCodeAt(start);
  if (code === QUOTE) return endOfString(text, start);
  let index = start + 1;
  if (code !== OPEN_BRACE && code !== OPEN_BRACKET) {
    for (code = text.charCodeAt(index); code > SPACE && code !== COMMA && !isCloser(code); )
      code = text.charCodeAt(++index);
    return index;
  }
  for (let depth = 1; depth > 0 && index < text.length; ) {
    PLAIN_STRETCH.lastIndex = index;
    PLAIN_STRETCH.test(text);
    index = PLAIN_STRETCH.lastIndex;
    code = text.charCodeAt(index);
    if (code !== QUOTE) depth += isCloser(code) ? -1 : 1;
    index = code === QUOTE ? endOfString(text, index) : index + 1;
  }
  return index;
}
