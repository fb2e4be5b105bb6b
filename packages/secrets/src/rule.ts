/** `end` is exclusive. */
export type Span = [start: number, end: number];

export interface Rule {
  kind: string;
  /** A text in which this finds nothing has nothing for `find`. All cues are tried at once, so none has flags. */
  cue: RegExp;
  /** Each credential, as the parts of the text that give it away. */
  find(text: string): Span[][];
  /** It matches much that is no secret. That is harmless in a mask, but not in a report or an edit. */
  isLoose?: boolean;
}

/** Where the pattern has a group, only that is the secret. */
export function shape(kind: string, pattern: RegExp): Rule {
  const find = (text: string) =>
    [...text.matchAll(new RegExp(pattern.source, "gd"))].map(({ indices }) => [(indices?.[1] ?? indices?.[0]) as Span]);
  return { kind, cue: pattern, find };
}
