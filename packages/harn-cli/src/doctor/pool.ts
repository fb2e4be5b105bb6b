// Processes and not threads, because only a process can be stopped when a project makes it hang or run out of memory.
import type { ChildProcess } from "node:child_process";
import { isWithin, realPathOf, repositoryOfWorktree } from "@ledger/project";
import type { ExamineOptions } from "../stores/store.js";
import { type ExaminedProject, uncheckedProject } from "./examine.js";

export interface Job extends Pick<ExamineOptions, "cwd" | "env" | "forPage" | "nested" | "sharesRefs"> {
  root: string;
}

interface PoolOptions extends Omit<Job, "root" | "nested" | "sharesRefs"> {
  timeoutSeconds: number;
  onDone(count: number): void;
}

/** At least two, so that one slow project does not hold up the others. */
const PROCESSES = { min: 2, max: 8 };
/** The most that a timer can hold. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export async function examineProjects(roots: string[], options: PoolOptions): Promise<ExaminedProject[]> {
  const { timeoutSeconds, onDone, ...setting } = options;
  const { fork } = process.getBuiltinModule("node:child_process");
  const projects: ExaminedProject[] = [];
  const waiting = roots.entries();
  const repositories = roots.map((root) => realPathOf(repositoryOfWorktree(root) ?? root) ?? root);
  let done = 0;

  const drain = async () => {
    let child: ChildProcess | undefined;
    for (const [at, root] of waiting) {
      // Beside the built bundle, here and in the app.
      child ??= fork(new URL("./doctor-worker.js", import.meta.url), {
        ...{ env: setting.env, execArgv: [], serialization: "advanced" },
        stdio: ["ignore", "ignore", "ignore", "ipc"],
      });
      const nested = roots.filter((other) => other !== root && other.startsWith(root) && isWithin(root, other));
      const sharesRefs = repositories.indexOf(repositories[at] as string) < at;
      const answer = await ask(
        child,
        { ...setting, env: { ...setting.env }, root, nested, sharesRefs },
        timeoutSeconds,
      );
      projects[at] = typeof answer === "string" ? uncheckedProject(root, answer) : answer;
      if (typeof answer === "string") {
        dismiss(child);
        child = undefined;
      }
      onDone(++done);
    }
    if (child) dismiss(child);
  };
  const cores = process.getBuiltinModule("node:os").availableParallelism();
  await Promise.all(Array.from({ length: Math.min(PROCESSES.max, Math.max(PROCESSES.min, cores)) }, drain));
  return projects;
}

/** The project, or why there is none. */
function ask(child: ChildProcess, job: Job, timeoutSeconds: number): Promise<ExaminedProject | string> {
  let timer: NodeJS.Timeout;
  return new Promise<ExaminedProject | string>((resolve) => {
    const limit = Math.min(MAX_TIMEOUT_MS, timeoutSeconds * 1000);
    timer = setTimeout(resolve, limit, `its check did not end within ${timeoutSeconds} s; see --timeout`);
    child.removeAllListeners("message").removeAllListeners("exit").removeAllListeners("error");
    child.on("message", (project) => resolve(project as ExaminedProject));
    child.on("exit", (code, signal) => resolve(`its check died with ${signal ?? `exit code ${code}`}`));
    child.on("error", ({ message }) => resolve(`its check could not start: ${message}`));
    child.send?.(job);
  }).finally(() => clearTimeout(timer));
}

/** It only reads, so there is nothing for it to finish. */
function dismiss(child: ChildProcess): void {
  child.kill("SIGKILL");
  // One that is stuck on a dead mount outlives the signal.
  child.unref();
  child.channel?.unref();
}
