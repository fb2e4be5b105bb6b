import { plural, shellCommand } from "@ledger/findings";
import { findProjectRoot, requireDirectory } from "@ledger/project";
import { worstProjectsFirst } from "@ledger/report";
import { usageError } from "../arguments.js";
import type { Command, Invocation } from "../command.js";
import { discoverProjects, projectAround } from "../doctor/discover.js";
import { type ExaminedProject, examineProject, uncheckedProject } from "../doctor/examine.js";
import { pagePath, reportOf, sarifOf, writePage } from "../doctor/files.js";
import { examineProjects } from "../doctor/pool.js";
import { totalsOf } from "../doctor/totals.js";
import { printProject, printProjects } from "../output/doctor.js";
import { writeJson } from "../output/json.js";
import { PROJECT_OPTION, projectRoot } from "./project.js";

const TIMEOUT_SECONDS = 300;
const PROJECTS_NAMED = 3;

export const doctor: Command = {
  path: ["doctor"],
  argument: "[dir…]",
  summary: "check every store of a project, or of many, and say what to run next",
  description:
    "Checks every store of this project and ends with the commands to run next. Given folders, it checks each one that is a project, and searches the others for projects. It writes nothing but the page that --html names.",
  options: {
    ...PROJECT_OPTION,
    "--recursive": "every project below the folders (default: the working directory), those within projects too",
    "--timeout <seconds>": `with folders or --recursive, give a project up as unchecked after so long (default: ${TIMEOUT_SECONDS})`,
    "--html <file>": "also write a report, as one page that needs nothing else",
    "--sarif": "print the findings as SARIF 2.1.0, and nothing else",
  },
  examples: [
    "harn doctor",
    "harn doctor --html report.html",
    "harn doctor --recursive ~/code",
    "harn doctor --sarif > harn.sarif",
  ],
  exitCodes: { 0: "nothing above a note", 1: "findings", 2: "something could not be checked, or a bad flag" },
  failureKeys: () => ({ stores: [], next: [] }),

  async run(invocation) {
    const { host, flags, args } = invocation;
    const page = flags.html === undefined ? undefined : pagePath(flags.html, host);
    const { projects, worktrees } =
      args.length > 0 || flags.recursive ? await examineMany(invocation) : await examineOne(invocation);
    const report = page || flags.sarif ? reportOf(projects, host) : undefined;
    const [only] = projects.length === 1 && !flags.recursive ? projects : [];
    const next = only?.next ?? worstProjects(projects).map(({ root }) => shellCommand("harn", "doctor", root));
    const isUnchecked = projects
      .flatMap((project) => [project, ...project.stores])
      .some(({ status }) => status === "unchecked");
    const ok = projects.every(({ status }) => status === "ok");
    const exitCode = ok ? 0 : isUnchecked ? 2 : 1;

    const { terminal } = invocation;
    if (!flags.sarif) {
      if (only) printProject(terminal, only, only.root === host.cwd && only.root === findProjectRoot(host));
      else printProjects(terminal, projects, host.cwd);
      if (worktrees.length > 0)
        terminal.line(["faint", `Counted with their main checkouts: ${plural(worktrees.length, "linked worktree")}`]);
      if (!only) terminal.next(next.slice(0, PROJECTS_NAMED), "The worst, in full:");
    }
    if (report && page) writePage(page, report, host);
    if (report && flags.sarif) {
      const json = sarifOf(report, host);
      if (!flags.json) writeJson(host.stdout, json);
      return { exitCode, json };
    }
    if (page) terminal.line(["faint", `Wrote ${page}`]);
    return { exitCode, json: { ok, ...documentOf(projects), next, worktrees, html: page } };
  },
};

interface Examined {
  projects: ExaminedProject[];
  worktrees: string[];
}

async function examineOne({ host, flags, terminal }: Invocation): Promise<Examined> {
  if (flags.timeout !== undefined) throw usageError(doctor.path, "--timeout goes with folders or --recursive");
  const root = flags.repoRoot === undefined ? projectAround(host) : projectRoot(host, flags);
  requireDirectory(root);
  const options = { cwd: host.cwd, env: host.env, forPage: Boolean(flags.html), onProgress: terminal.showProgress };
  return { projects: [await examineProject(root, options)], worktrees: [] };
}

async function examineMany({ host, flags, args, terminal }: Invocation): Promise<Examined> {
  const timeoutSeconds = Number(flags.timeout ?? TIMEOUT_SECONDS);
  if (!(timeoutSeconds > 0))
    throw usageError(doctor.path, `--timeout needs a number of seconds, not "${flags.timeout}"`);
  const named = [...(flags.repoRoot === undefined ? [] : [flags.repoRoot]), ...args];
  const { roots, closed, worktrees } = discoverProjects(
    named.length > 0 ? named : ["."],
    Boolean(flags.recursive),
    host,
  );
  const projects = await examineProjects(roots, {
    ...{ cwd: host.cwd, env: host.env, forPage: Boolean(flags.html), timeoutSeconds },
    onDone: (done) => terminal.showProgress({ phase: "read", done, total: roots.length }),
  });
  return { projects: [...projects, ...[...closed].map(([folder, why]) => uncheckedProject(folder, why))], worktrees };
}

function worstProjects(projects: ExaminedProject[]): ExaminedProject[] {
  return worstProjectsFirst(projects).filter(({ status, error }) => status !== "ok" && !error);
}

/** The same keys for one project and for many, so that a glob that matches one does not break a script. */
function documentOf(projects: ExaminedProject[]): object {
  return {
    stores: projects.flatMap(({ root, stores }) =>
      stores.map(({ kind, path, status, summary, findings }) => ({ root, kind, path, status, summary, findings })),
    ),
    projects: projects.map((project) => {
      const { root, status, next, error = null } = project;
      return { root, status, findings: totalsOf([project]).findings, next, error };
    }),
    totals: totalsOf(projects),
  };
}
