import { spawnSync } from "node:child_process";

const INSIDE = "HARN_LAB_ISOLATED";
/** Settings for the whole machine, which no variable turns off, are covered with an empty folder. */
const PREPARE = `ip link set lo up || exit
for folder in /etc/claude-code /etc/codex /etc/gemini-cli; do [ ! -d $folder ] || mount -t tmpfs none $folder || exit; done
exec "$@"`;
const UNSHARE = ["--map-root-user", "--net", "--mount", "sh", "-c", PREPARE, "sh"];

/**
 * Runs this program again where only loopback exists, and exits as that does. Returns true in there, and false on a
 * system that has no such namespaces.
 */
export function isolate(args: string[]): boolean {
  if (process.env[INSIDE]) return true;
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin`, [INSIDE]: "1" };
  if (spawnSync("unshare", [...UNSHARE, "true"], { env }).status !== 0) return false;
  const again = [process.execPath, ...process.execArgv, process.argv[1] ?? "", ...args];
  process.exit(spawnSync("unshare", [...UNSHARE, ...again], { env, stdio: "inherit" }).status ?? 2);
}
