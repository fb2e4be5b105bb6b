import { isAbsolute, join, resolve } from "node:path";
import { type Context, expandHome, firstSet } from "./context.js";

/** Where harn stores what belongs to the user and to no project. Undefined when no variable tells. */
export function harnHome(context: Context): string | undefined {
  const [own, data, home] = ["HARN_HOME", "XDG_DATA_HOME", "HOME"].map((name) => firstSet(context, name));
  if (own) return resolve(context.cwd, expandHome(own, context));
  // The XDG specification has a relative path ignored.
  return data && isAbsolute(data) ? join(data, "harn") : home && resolve(home, ".local/share/harn");
}
