import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { delimiter, join } from "node:path";

export interface Work {
  /** By default `node`. The output of any other is thrown away unseen. */
  program?: string;
  args: string[];
  input?: string;
  env?: NodeJS.ProcessEnv;
  /** Whether the output is right. A fast wrong answer is no result. */
  isRight?(stdout: string): boolean;
  /** Untimed, before each run. */
  prepare?(): void;
}

export interface Measurement {
  /** Median wall time. */
  seconds: number;
  /** Highest peak of any run; 0 unless asked for. */
  mebibytes: number;
  /** How many of the machine's cores were busy, on average. Absent for a fixed limit. */
  cores?: number;
  right: boolean;
}

export class Bench {
  private readonly env: NodeJS.ProcessEnv;

  constructor(private readonly scratch: string) {
    const folder = (name: string) => {
      fs.mkdirSync(join(scratch, name), { recursive: true });
      return join(scratch, name);
    };
    // They hide any client of this machine, whose version would change the verdicts.
    for (const name of ["claude", "codex"]) fs.writeFileSync(join(folder("bin"), name), "", { mode: 0o755 });
    this.env = {
      PATH: [folder("bin"), process.env.PATH].join(delimiter),
      HOME: folder("home"),
      SO_VAULT_DIR: folder("vault"),
      CLAUDE_CONFIG_DIR: folder("claude"),
      CODEX_HOME: folder("codex"),
      DO_NOT_TRACK: "1",
      VAULT_MIRROR_SKIP_CANONICAL_CHECK: "1",
    };
  }

  /** Runs the works in turn, round after round, so that a slow moment of the machine falls on all alike. */
  compare<Name extends string>(
    works: Record<Name, Work>,
    rounds: number,
    { memory = false } = {},
  ): Record<Name, Measurement> {
    const entries = Object.entries<Work>(works);
    const results = Array.from({ length: rounds }, () => entries.map(([, work]) => this.runOnce(work, memory)));
    const summaries = entries.map(([name], index) => {
      const runs = results.map((round) => round[index] as Measurement);
      const seconds = runs.map((run) => run.seconds).sort((a, b) => a - b)[Math.floor(rounds / 2)];
      const mebibytes = Math.max(...runs.map((run) => run.mebibytes));
      const cores = runs.reduce((sum, run) => sum + (run.cores ?? 0), 0) / rounds;
      return [name, { seconds, mebibytes, cores, right: runs.every((run) => run.right) }];
    });
    return Object.fromEntries(summaries);
  }

  private runOnce({ program, args, input, env, isRight, prepare }: Work, memory: boolean): Measurement {
    prepare?.();
    const outputPath = join(this.scratch, "stdout");
    const output = fs.openSync(program ? "/dev/null" : outputPath, "w");
    const preload = memory && !program ? ["--require", join(import.meta.dirname, "peak-memory.cjs")] : [];
    const busyBefore = busySeconds();
    const start = performance.now();
    const result = spawnSync(program ?? process.execPath, [...preload, ...args], {
      cwd: this.scratch,
      env: { ...this.env, ...env },
      input,
      stdio: [input === undefined ? "ignore" : "pipe", output, "ignore", "pipe"],
    });
    const seconds = (performance.now() - start) / 1000;
    const cores = (busySeconds() - busyBefore) / seconds;
    fs.closeSync(output);
    const right =
      result.signal === null &&
      (!program || result.status === 0) &&
      (isRight?.(fs.readFileSync(outputPath, "utf8")) ?? true);
    return { seconds, mebibytes: Number(String(result.output[3])) / 1024, cores, right };
  }
}

/** Of the whole machine, so that the processes that harn starts count too. */
function busySeconds(): number {
  return os.cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0) / 1000;
}

/** Checks that the output is JSON with these values. */
export function hasValues(values: Record<string, unknown>): (stdout: string) => boolean {
  return (stdout) => {
    const document = stdout.startsWith("{") ? JSON.parse(stdout) : {};
    return Object.entries(values).every(([key, value]) => document[key] === value);
  };
}

export interface Setting {
  bench: Bench;
  scratch: string;
  harn: string;
  /** The peer's scripts folder. */
  peer: string;
}

export interface Result {
  work: string;
  ours: Measurement;
  against: string;
  base: Measurement;
  /** Without one, the figure is only reported. */
  target?: number;
  memoryTarget?: number;
  peer?: Measurement;
}
