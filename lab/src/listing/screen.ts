// A client's interactive screen, in a pseudo-terminal.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { RunOptions, Sandbox } from "../sandbox.js";

/** A picker fills in its rows in several steps. */
const QUIET_MS = 2000;
const ANSWERS = { "\x1b[6n": "\x1b[1;1R", "\x1b[c": "\x1b[?62c" };

export class Screen {
  private readonly child;
  private readonly closed;
  private written = "";

  constructor(sandbox: Sandbox, shellLine: string, { cwd, env }: RunOptions) {
    const line = `stty cols 160 rows 150; ${shellLine}`;
    this.child = sandbox.start(["script", "-qfc", line, "/dev/null"], { cwd, env: { ...env, TERM: "xterm-256color" } });
    this.closed = once(this.child, "close");
    this.child.stdout.on("data", (chunk) => {
      this.written += chunk;
      for (const [question, answer] of Object.entries(ANSWERS)) if (chunk.includes(question)) this.type(answer);
    });
  }

  /** All that it has shown, without spaces, since a client may move the cursor in place of one. */
  get text(): string {
    return stripVTControlCharacters(this.written).replace(/\s+/g, "");
  }

  type(keys: string): void {
    this.child.stdin.write(keys);
  }

  /** Waits until it has shown this, and then nothing new for a while. */
  async settledOn(wanted: RegExp): Promise<string> {
    for (let before = ""; before !== this.text || !wanted.test(before); ) {
      if (this.hasEnded && !wanted.test(this.text)) throw new Error(`the screen closed: ${this.text.slice(-600)}`);
      before = this.text;
      await sleep(wanted.test(before) ? QUIET_MS : 200);
    }
    return this.text;
  }

  /** False if the screen closed first, or the time ran out. */
  async reaches(isDone: () => boolean): Promise<boolean> {
    while (!isDone() && !this.hasEnded) await sleep(200);
    return isDone();
  }

  private get hasEnded(): boolean {
    return this.child.signalCode !== null || this.child.exitCode !== null;
  }

  async close(): Promise<void> {
    this.child.kill();
    await this.closed;
  }
}
