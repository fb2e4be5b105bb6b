// Whether the user's hooks keep every session.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { explainSystemError, HarnError } from "@ledger/findings";
import { replaceFile } from "@ledger/jsonl";
import { type Context, harnSettingsPath, keepsSessions } from "@ledger/project";

/** Undefined takes the choice back. What is kept already stays in any case. */
export function setKeeping(keep: boolean | undefined, options: Context & { dryRun: boolean }) {
  const settings = harnSettingsPath(options);
  if (!settings) throw new HarnError("not_found", "cannot tell where the keep is: neither HOME nor HARN_HOME is set");
  const home = dirname(settings);
  const change = { path: join(home, "keep"), action: keep ? "keeping" : "no-keep" };
  if (options.dryRun || keep === keepsSessions(options)) return change;
  try {
    if (keep === undefined) fs.rmSync(settings, { force: true });
    else {
      // The folders above harn's own are not ours to close.
      fs.mkdirSync(dirname(home), { recursive: true });
      fs.mkdirSync(home, { recursive: true, mode: 0o700 });
      replaceFile(settings, `${JSON.stringify({ version: 1, keep })}\n`, { mode: 0o600, durable: true });
    }
  } catch (error) {
    throw explainSystemError(error, `write ${settings}`);
  }
  return change;
}
