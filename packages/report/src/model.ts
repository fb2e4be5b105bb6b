import type { Census } from "@ledger/census";
import type { ListedCheckpoint } from "@ledger/checkpoints";
import type { DefectTable, Finding, Status } from "@ledger/findings";

export interface ReportedFinding extends Finding {
  /** What to run about it. By default, `harn explain` with its code. */
  command?: string | undefined;
  /** The checkpoints that it concerns. */
  checkpoints?: string[];
  /** The first tells it from the project's other findings, in any clone and wherever its line moves. */
  fingerprints?: string[];
}

export interface StoreReport {
  kind: string;
  path: string;
  status: Status;
  summary: string;
  findings: ReportedFinding[];
  /** Findings that the project has accepted. */
  accepted?: ReportedFinding[];
  /** For the charts: the census, or why there is none. */
  census?: Census | string | undefined;
  /** For the grid. */
  checkpoints?: ListedCheckpoint[] | undefined;
}

export interface ProjectReport {
  root: string;
  status: Status;
  stores: StoreReport[];
  /** Commands to run, in order. */
  next: string[];
  /** Why none of its stores could be checked. */
  error?: string | undefined;
}

export interface Report {
  /** Of the tool that checked. */
  version: string;
  createdAt: string;
  projects: ProjectReport[];
  /** What the codes mean, for each kind of store. Two kinds may share a code. */
  defects: Record<string, DefectTable>;
}
