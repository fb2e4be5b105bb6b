import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";

export interface Ran {
  /** Null when it had to be killed. */
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string | undefined;
  env?: Record<string, string> | undefined;
  timeLimitMs?: number | undefined;
}

export const APP = join(import.meta.dirname, "../../apps/harn");
const TIME_LIMIT_MS = 60_000;

/** A home, a git project and an environment of their own. Nothing is inherited from the caller's. */
export class Sandbox {
  readonly root = fs.realpathSync(fs.mkdtempSync(join(os.tmpdir(), "harn-lab-")));
  readonly home = join(this.root, "home");
  readonly project = join(this.root, "project");
  /** First on PATH. At the start it holds only `node`, so that no agent or harn of this machine is found by name. */
  readonly bin = join(this.root, "bin");
  readonly env = {
    PATH: `${this.bin}:/usr/bin:/bin`,
    SHELL: "/bin/bash",
    HOME: this.home,
    TMPDIR: join(this.root, "tmp"),
    CLAUDE_CONFIG_DIR: join(this.home, ".claude"),
    CODEX_HOME: join(this.home, ".codex"),
    SO_VAULT_DIR: join(this.home, "vault"),
    GIT_CONFIG_NOSYSTEM: "1",
  };

  constructor() {
    const { TMPDIR, CLAUDE_CONFIG_DIR, CODEX_HOME } = this.env;
    for (const folder of [this.project, this.bin, TMPDIR, CLAUDE_CONFIG_DIR, CODEX_HOME])
      fs.mkdirSync(folder, { recursive: true });
    fs.symlinkSync(process.execPath, join(this.bin, "node"));
    this.write(join(this.home, ".gitconfig"), "[user]\nname = Lab\nemail = lab@example.com\n");
    this.git("init", "--initial-branch=main");
    this.git("commit", "--allow-empty", "-m", "Start");
  }

  write(path: string, content: string | Buffer): void {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, content);
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.project, env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  start(
    [program = "", ...args]: string[],
    { cwd, env, timeLimitMs = TIME_LIMIT_MS }: RunOptions = {},
  ): ChildProcessWithoutNullStreams {
    const child = spawn(program, args, { cwd: cwd ?? this.project, env: { ...this.env, ...env }, detached: true });
    // The whole group, since a client's launcher leaves the real program running.
    const timer = setTimeout(() => child.pid && process.kill(-child.pid, "SIGKILL"), timeLimitMs);
    child.on("exit", () => clearTimeout(timer)).stdin.on("error", () => {});
    return child;
  }

  async run(command: string[], options?: RunOptions): Promise<Ran> {
    const child = this.start(command, options);
    child.stdin.end();
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    return { status, stdout, stderr };
  }

  /** The built program, as a user runs it. */
  harn(args: string[], options?: RunOptions): Promise<Ran> {
    return this.run([process.execPath, join(APP, "bin/harn.cjs"), ...args], options);
  }

  /** Does `work`, and then puts the home back as it was, at the same path: Codex's index names files by theirs. */
  async tentatively<T>(work: () => Promise<T>): Promise<T> {
    const copy = fs.mkdtempSync(join(this.root, "saved-"));
    fs.cpSync(this.home, copy, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    try {
      return await work();
    } finally {
      fs.rmSync(this.home, { recursive: true, maxRetries: 5 });
      fs.renameSync(copy, this.home);
    }
  }

  /** Codex's screen leaves a daemon behind, and harn's hook a copy in the background. Both go on using the home. */
  stopLeftovers(): void {
    for (const pid of fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
      try {
        if (fs.readFileSync(`/proc/${pid}/environ`, "latin1").split("\0").includes(`HOME=${this.home}`))
          process.kill(Number(pid), "SIGKILL");
      } catch {
        // It has ended, or is another user's.
      }
    }
  }

  remove(): void {
    this.stopLeftovers();
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
