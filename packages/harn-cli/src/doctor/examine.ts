import { HarnError, shellCommand } from "@ledger/findings";
import { requireDirectory } from "@ledger/project";
import { type ProjectReport, type ReportedFinding, STATUSES, type StoreReport } from "@ledger/report";
import { STORES } from "../stores/index.js";
import type { Examination, ExamineOptions, Store } from "../stores/store.js";

export interface ExaminedStore extends StoreReport, Pick<Examination, "next" | "isAbsent"> {}

export interface ExaminedProject extends ProjectReport {
  stores: ExaminedStore[];
}

/** Never throws: what goes wrong makes a store, or the project, unchecked. */
export async function examineProject(root: string, options: ExamineOptions): Promise<ExaminedProject> {
  try {
    requireDirectory(root);
  } catch (error) {
    return uncheckedProject(root, reasonOf(error));
  }
  const stores: ExaminedStore[] = [];
  for (const store of STORES) stores.push(...(await examineStore(store, root, options)));
  const status = STATUSES.find((level) => stores.some((store) => store.status === level)) ?? "ok";
  return { root, status, stores, next: stores.flatMap(({ next }) => next) };
}

export function uncheckedProject(root: string, error: string): ExaminedProject {
  return { root, status: "unchecked", stores: [], next: [], error };
}

function reasonOf(error: unknown): string {
  return error instanceof HarnError ? error.message : `internal error: ${error}`;
}

async function examineStore(store: Store, root: string, options: ExamineOptions): Promise<ExaminedStore[]> {
  const { kind } = store;
  try {
    const examination = await store.examine(root, options);
    if (!examination) return [];
    const { isUnchecked, ...found } = examination;
    const level = STATUSES.find((wanted) => found.findings.some(({ severity }) => severity === wanted));
    return [{ kind, status: level ?? (isUnchecked ? "unchecked" : "ok"), ...found }];
  } catch (error) {
    return [{ kind, status: "unchecked", path: store.pathIn(root), summary: reasonOf(error), findings: [], next: [] }];
  }
}

/** For a report, in which each finding stands alone and so needs its own command. */
export function withCommands(project: ExaminedProject): ProjectReport {
  const inProject = shellCommand("--repo-root", project.root);
  const stores = project.stores.map((examined) => {
    const store = STORES.find(({ kind }) => kind === examined.kind);
    const commandFor = (finding: ReportedFinding) => {
      const preview = finding.fix === "none" ? undefined : store?.previewOf(finding);
      return preview && `${preview} ${inProject}`;
    };
    return {
      ...examined,
      findings: examined.findings.map((finding) => ({ ...finding, command: commandFor(finding) })),
    };
  });
  return { ...project, stores };
}
