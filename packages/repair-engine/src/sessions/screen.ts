import type { ScreenOptions } from "@ledger/jsonl";

/** Of the cleared rows, only their session ids are kept. */
export function sessionScreen(onCleared?: (ids: string[]) => void): ScreenOptions<string[]> {
  // Beside the built bundle, here and in the app.
  return { worker: new URL("./screen-worker.js", import.meta.url), onCleared };
}
