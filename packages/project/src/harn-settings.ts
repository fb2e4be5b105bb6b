import fs from "node:fs";
import { join } from "node:path";
import type { Context } from "./context.js";
import { harnHome } from "./harn-home.js";

/** The user's own choices, which `harn init --user` writes. */
export function harnSettingsPath(context: Context): string | undefined {
  const home = harnHome(context);
  return home && join(home, "settings.json");
}

/** Whether the user's hooks are to keep every session. Undefined if they have not said, and then nothing is copied. */
export function keepsSessions(context: Context): boolean | undefined {
  try {
    return JSON.parse(fs.readFileSync(harnSettingsPath(context) ?? "", "utf8").trim()).keep === true;
  } catch {
    return undefined;
  }
}
