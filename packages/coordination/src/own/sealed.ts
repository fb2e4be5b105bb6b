// Unpacking and hashing the sealed segments costs as much as parsing them, so a second thread does it ahead.
import fs from "node:fs";
import { forEachLine, Thread, withFile } from "@ledger/jsonl";
import { isIntact } from "./chain.js";
import { unpackSegment } from "./segments.js";

export interface Unsealed {
  content: Uint8Array;
  /** Every line has the hash that it states. */
  areRowsIntact: boolean;
}

/** Undefined when it is damaged. */
export function unseal(path: string): Promise<Unsealed | undefined> {
  return withFile(path, async (file) => {
    const content = unpackSegment(fs.readFileSync(file.fd));
    if (!content) return undefined;
    let areRowsIntact = true;
    await forEachLine({ ...file, content }, content.length, (text) => {
      areRowsIntact &&= text !== null && isIntact(text);
    });
    return { content, areRowsIntact };
  });
}

/** Gives each path with what the thread made of it. Where that is nothing, the caller unpacks the segment itself. */
export async function* unsealAhead(paths: string[]): AsyncGenerator<[string, Unsealed | undefined]> {
  // Beside the built bundle, here and in the app.
  const module = new URL("./segment-worker.js", import.meta.url);
  const thread = paths.length > 2 ? Thread.take<string, Unsealed | undefined>(module) : undefined;
  const ask = (path: string | undefined) => (path ? thread?.run(path).catch(() => undefined) : undefined);
  // The first is left to the caller, since the thread takes as long to start.
  const ahead = [undefined, ask(paths[1])];
  try {
    for (const [at, path] of paths.entries()) {
      ahead.push(ask(paths[at + 2]));
      yield [path, await ahead.shift()];
    }
  } finally {
    thread?.release();
  }
}
