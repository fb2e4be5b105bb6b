// Which release of Claude Code will resume a file, as far as that can be known without running one.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { stringOf } from "@ledger/findings";
import { ancestorsOf, type Context, findOnPath } from "@ledger/project";
import { compareVersions, LATEST_TESTED } from "./claude/release.js";
import { claudeHome, settingsIn } from "./homes.js";

export interface ClientVersion {
  version: string;
  /** The `claude` on PATH, the writer of this machine's latest session or of this one, or the latest that was tested. */
  source: "installed" | "latest-session" | "transcript" | "assumed";
}

/** What this machine shows. Plain data, since it crosses to other threads. */
export interface Installations {
  onPath: string | undefined;
  lastUsed: string | undefined;
}

const VERSION = /^\d+\.\d+\.\d+/;
const TAIL_BYTES = 256 * 1024;

export function installationsOf(context: Context): Installations {
  const onPath = versionOnPath(context);
  return { onPath, lastUsed: onPath ? undefined : versionLastUsed(context) };
}

/** A client updates itself, so without one on PATH the newest that has been here is the best guess. */
export function resumingVersion({ onPath, lastUsed }: Installations, writer: string | undefined): ClientVersion {
  if (onPath) return { version: onPath, source: "installed" };
  const own = writer && VERSION.test(writer) ? writer : undefined;
  if (lastUsed && compareVersions(lastUsed, own ?? "") > 0) return { version: lastUsed, source: "latest-session" };
  return own ? { version: own, source: "transcript" } : { version: LATEST_TESTED, source: "assumed" };
}

/** npm's copy has a manifest above it. The native installer and Homebrew name a file or folder after the release. */
function versionOnPath({ env }: Context): string | undefined {
  const link = findOnPath("claude", env);
  if (!link) return undefined;
  const program = fs.realpathSync(link);
  const isNamed = /\/(?:claude\/versions|Caskroom\/claude-code[^/]*)\/(\d+\.\d+\.\d+)/.exec(program);
  const manifests = [...ancestorsOf(dirname(program))]
    .slice(0, 3)
    .map((folder) => settingsIn(join(folder, "package.json")));
  const manifest = manifests.find(({ name }) => stringOf(name)?.startsWith("@anthropic-ai/claude-code"));
  return isNamed?.[1] ?? VERSION.exec(String(manifest?.version))?.[0];
}

function versionLastUsed(context: Context): string | undefined {
  const newestIn = (folder: string, isWanted: (name: string) => boolean) =>
    fs
      .readdirSync(folder)
      .filter(isWanted)
      .map((name) => ({ path: join(folder, name), stats: fs.lstatSync(join(folder, name)) }))
      .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)[0];
  let fd: number | undefined;
  try {
    const project = newestIn(join(claudeHome(context), "projects"), (name) => !name.startsWith("."));
    const session = project && newestIn(project.path, (name) => name.endsWith(".jsonl"));
    if (!session?.stats.isFile()) return undefined;
    fd = fs.openSync(session.path, "r");
    const tail = Buffer.alloc(TAIL_BYTES);
    fs.readSync(fd, tail, 0, TAIL_BYTES, Math.max(0, session.stats.size - TAIL_BYTES));
    return [...tail.toString("latin1").matchAll(/"sessionId":"[\w-]+","version":"(\d+\.\d+\.\d+)/g)].at(-1)?.[1];
  } catch {
    // Then each transcript speaks for itself.
    return undefined;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}
