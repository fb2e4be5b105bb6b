import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  isSpace,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  SPACE,
} from "../ascii.js";
import { MAX_DEPTH } from "../limits.js";

export interface ContainerScan {
  /** `open` means the bytes ran out first. */
  state: "closed" | "open" | "broken" | "too_deep";
  /** Where the scan stopped: just past the closing bracket when `closed`. */
  end: number;
}

export function valueMayFollow(previous: number | undefined): boolean {
  return previous === COLON || previous === COMMA || previous === OPEN_BRACKET;
}

/**
 * Finds where the object or array at `start` closes, in bytes that may be damaged.
 * It is only strict enough to stop early at a fragment; `JSON.parse` has the last word.
 */
export function scanContainer(bytes: Buffer, start: number): ContainerScan {
  let depth = 0;
  let previous = COLON;
  let inString = false;
  for (let index = start; index < bytes.length; index++) {
    const byte = bytes[index] as number;
    if (inString) {
      if (byte < SPACE) return { state: "broken", end: index };
      if (byte === BACKSLASH) index++;
      inString = byte !== QUOTE;
      continue;
    }
    if (isSpace(byte)) continue;
    if (!mayFollow(previous, byte)) return { state: "broken", end: index };
    if (byte === QUOTE) inString = true;
    else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) depth++;
    else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--;
    if (depth === 0) return { state: "closed", end: index + 1 };
    if (depth > MAX_DEPTH) return { state: "too_deep", end: index };
    previous = byte;
  }
  return { state: "open", end: bytes.length };
}

function mayFollow(previous: number, byte: number): boolean {
  if (previous === OPEN_BRACE) return byte === QUOTE || byte === CLOSE_BRACE;
  if (byte === QUOTE || byte === OPEN_BRACE || byte === OPEN_BRACKET) return valueMayFollow(previous);
  if (byte === COMMA || byte === COLON || byte === CLOSE_BRACE || byte === CLOSE_BRACKET) return true;
  return byte > SPACE && previous !== QUOTE && previous !== CLOSE_BRACE && previous !== CLOSE_BRACKET;
}
