import type { ScreenOptions } from "@ledger/jsonl";

/** The labels of cleared rows are their session ids. */
export function sessionScreen(onCleared?: (ids: string[]) => void): ScreenOptions {
  // Beside the built bundle, here and in the app.
  return { worker: new URL("./screen-worker.js", import.meta.url), onCleared };
}
