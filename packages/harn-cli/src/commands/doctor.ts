import { resolve } from "node:path";
import { bySeverity, HarnError } from "@ledger/findings";
import { findProjectRoot, requireDirectory } from "@ledger/project";
import type { Command } from "../command.js";
import { printFinding } from "../output/findings.js";
import type { Terminal } from "../output/terminal.js";
import { STORES } from "../stores/index.js";
import type { Examination, Store } from "../stores/store.js";

interface StoreReport extends Examination {
  kind: string;
  status: "ok" | "warn" | "alert" | "unchecked";
}

const FINDINGS_SHOWN = 5;

export const doctor: Command = {
  path: ["doctor"],
  summary: "check every store of this project, and say what to run next",
  description: "Checks every store of this project and ends with the commands to run next. Writes nothing.",
  options: { "--repo-root <path>": "the project (default: the one around the working directory)" },
  examples: ["harn doctor", "harn doctor --repo-root ~/code/app --json"],
  exitCodes: { 0: "nothing above a note", 1: "findings", 2: "a store could not be checked, or a bad flag" },
  failureKeys: () => ({ stores: [], next: [] }),

  async run({ host, flags, terminal }) {
    const root = flags.repoRoot === undefined ? findProjectRoot(host) : resolve(host.cwd, flags.repoRoot);
    requireDirectory(root);
    const reports: StoreReport[] = [];
    for (const store of STORES)
      reports.push(
        ...(await examine(store, root, { cwd: host.cwd, env: host.env, onProgress: terminal.showProgress })),
      );
    for (const report of reports) printStore(terminal, report);
    const next = reports.flatMap((report) => report.next);
    terminal.next(next);

    const ok = reports.every(({ status }) => status === "ok");
    const stores = reports.map(({ kind, path, status, summary, findings }) => ({
      kind,
      path,
      status,
      summary,
      findings,
    }));
    const exitCode = ok ? 0 : reports.some(({ status }) => status === "unchecked") ? 2 : 1;
    return { exitCode, json: { ok, stores, next } };
  },
};

async function examine(store: Store, root: string, options: Parameters<Store["examine"]>[1]): Promise<StoreReport[]> {
  try {
    const examination = await store.examine(root, options);
    return examination
      ? [
          {
            kind: store.kind,
            status: statusOf(examination),
            ...examination,
          },
        ]
      : [];
  } catch (error) {
    if (!(error instanceof HarnError)) throw error;
    return [
      {
        kind: store.kind,
        status: "unchecked",
        path: store.pathIn(root),
        summary: error.message,
        findings: [],
        next: [],
      },
    ];
  }
}

function statusOf({ findings, isUnchecked }: Examination): StoreReport["status"] {
  const levels = ["alert", "warn"] as const;
  return (
    levels.find((level) => findings.some(({ severity }) => severity === level)) ?? (isUnchecked ? "unchecked" : "ok")
  );
}

function printStore(terminal: Terminal, { kind, status, summary, path, findings }: StoreReport): void {
  terminal.line(["strong", kind], "  ", [status, status], `  ${summary}`);
  if (status !== "unchecked") terminal.line(["faint", `  ${path}`]);
  for (const finding of findings.toSorted(bySeverity).slice(0, FINDINGS_SHOWN)) printFinding(terminal, finding);
  if (findings.length > FINDINGS_SHOWN) {
    terminal.line([
      "faint",
      `  and ${findings.length - FINDINGS_SHOWN} more: "${STORES.find((store) => store.kind === kind)?.listCommand ?? "harn doctor --json"}" lists them all`,
    ]);
  }
}
