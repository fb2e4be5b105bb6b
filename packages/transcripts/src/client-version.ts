// Which release of its client will resume a file, as far as that can be known without running one.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { stringOf } from "@ledger/findings";
import { ancestorsOf, type Context, findOnPath } from "@ledger/project";
import { claudeHome, settingsIn } from "./homes.js";
import type { Agent } from "./inspector.js";

export interface ClientVersion {
  version: string;
  /** The client on PATH, the writer of this machine's latest session or of this one, or the latest that was tested. */
  source: "installed" | "latest-session" | "transcript" | "assumed";
}

/** What this machine shows of each client. Plain data, since it crosses to other threads. */
export type Installations = Record<Agent, { onPath: string | undefined; lastUsed?: string | undefined }>;

/** Later releases are taken to behave as these. */
const LATEST_TESTED: Record<Agent, string> = { "claude-code": "2.1.358", codex: "0.177.3" };
const VERSION = /^\d+\.\d+\.\d+/;
const NAMED_AFTER_RELEASE = /\/(?:claude\/versions|Caskroom\/(?:claude-code|codex)[^/]*)\/(\d+\.\d+\.\d+)/;
const TAIL_BYTES = 256 * 1024;

export function compareVersions(a: string, b: string): number {
  const [first, second] = [a, b].map((version) => version.split(".").map((part) => Number.parseInt(part, 10) || 0));
  return [0, 1, 2].map((at) => (first?.[at] ?? 0) - (second?.[at] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

export function installationsOf(context: Context): Installations {
  const claude = versionOnPath("claude", "@anthropic-ai/claude-code", context);
  return {
    "claude-code": { onPath: claude, lastUsed: claude ? undefined : versionLastUsed(context) },
    codex: { onPath: versionOnPath("codex", "@openai/codex", context) },
  };
}

/** A client updates itself, so without one on PATH the newest that has been here is the best guess. */
export function resumingVersion(installations: Installations, agent: Agent, writer: string | undefined): ClientVersion {
  const { onPath, lastUsed } = installations[agent];
  if (onPath) return { version: onPath, source: "installed" };
  const own = writer && VERSION.test(writer) ? writer : undefined;
  if (lastUsed && compareVersions(lastUsed, own ?? "") > 0) return { version: lastUsed, source: "latest-session" };
  return own ? { version: own, source: "transcript" } : { version: LATEST_TESTED[agent], source: "assumed" };
}

/** npm's copy has a manifest above it. Claude Code's installer and Homebrew name a file or folder after the release. */
function versionOnPath(command: string, npmPackage: string, { env }: Context): string | undefined {
  const link = findOnPath(command, env);
  if (!link) return undefined;
  const program = fs.realpathSync(link);
  const manifest = [...ancestorsOf(dirname(program))]
    .slice(0, 3)
    .map((folder) => settingsIn(join(folder, "package.json")))
    .find(({ name }) => stringOf(name)?.startsWith(npmPackage));
  return NAMED_AFTER_RELEASE.exec(program)?.[1] ?? VERSION.exec(String(manifest?.version))?.[0];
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
