import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";

export type ClientName = "claude-code" | "codex" | "pi" | "gemini";

export interface Installed {
  name: ClientName;
  version: string;
  /** The program, and the arguments that always come first. */
  command: [string, ...string[]];
}

export const PINNED: Record<ClientName, string> = {
  "claude-code": "2.1.358",
  codex: "0.177.3",
  pi: "0.73.1",
  gemini: "0.72.0",
};

const PACKAGES: Record<ClientName, string> = {
  "claude-code": "@anthropic-ai/claude-code",
  codex: "@openai/codex",
  pi: "@mariozechner/pi-coding-agent",
  gemini: "@google/gemini-cli",
};
const SCRIPTS = { codex: "bin/codex.js", pi: "dist/cli.js", gemini: "bundle/gemini.js" };
/** Each run is too short to gain from optimised WebAssembly, yet Node would wait for it before it exits. */
const NODE = [process.execPath, "--liftoff-only"] as const;
const FOLDER = process.env.HARN_LAB_CLIENTS ?? join(import.meta.dirname, "../.clients");

/** A tag such as `latest` becomes the release that it stands for. */
export function exactVersion(name: ClientName, version: string): string {
  if (/^\d+\.\d+\.\d+/.test(version)) return version;
  return execFileSync("npm", ["view", `${PACKAGES[name]}@${version}`, "version"], { encoding: "utf8" }).trim();
}

/** The one step that uses the network, and only the first time. No install script is run. */
export function install(name: ClientName, version: string): Installed {
  const folder = join(FOLDER, `${name}-${version}`);
  if (!fs.existsSync(folder)) {
    console.error(`Installing ${PACKAGES[name]}@${version}`);
    const partial = `${folder}.partial`;
    const flags = ["--no-save", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    fs.mkdirSync(partial, { recursive: true });
    execFileSync("npm", ["install", "--prefix", partial, ...flags, `${PACKAGES[name]}@${version}`], {
      stdio: ["ignore", "ignore", "inherit"],
    });
    fs.renameSync(partial, folder);
  }
  const main = join(folder, "node_modules", PACKAGES[name]);
  if (name !== "claude-code") return { name, version, command: [...NODE, join(main, SCRIPTS[name])] };
  // Early releases are a script, and later ones a native program in a package for each platform.
  const script = join(main, "cli.js");
  const native = join(`${main}-${process.platform}-${process.arch}`, "claude");
  return { name, version, command: fs.existsSync(native) ? [native] : [...NODE, script] };
}
