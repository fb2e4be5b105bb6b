// What the hooks' keeping leaves for the next one, and for doctor.
import { dirname, join } from "node:path";
import { fieldsOf, stringOf } from "@ledger/findings";
import { orNothing, parseJson, readIfReadable, replaceFile } from "@ledger/jsonl";
import type { Context } from "@ledger/project";
import { keepFolder } from "./manifest.js";

export interface SweepState {
  /** When every session was last looked at. */
  sweptAt?: string | undefined;
  failure?: string | undefined;
}

export function sweepFile(context: Context): string {
  return join(dirname(keepFolder(context)), "sweep.json");
}

export function readSweepState(context: Context): SweepState {
  const { sweptAt, failure } = fieldsOf(parseJson(readIfReadable(sweepFile(context)) ?? ""));
  return { sweptAt: stringOf(sweptAt), failure: stringOf(failure) };
}

/** On a full disk this may fail too, and then there is nobody to tell. */
export function updateSweepState(context: Context, change: SweepState): void {
  const state = { version: 1, ...readSweepState(context), ...change };
  orNothing(() => replaceFile(sweepFile(context), `${JSON.stringify(state)}\n`, { mode: 0o600 }));
}
