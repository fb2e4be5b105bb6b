import type { Census } from "@ledger/census";
import type { ListedCheckpoint } from "@ledger/checkpoints";
import type { DefectTable, Finding, Status } from "@ledger/findings";
import type { PageSession } from "@ledger/transcripts";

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
  /** For the drawings of conversations, and the list of what is about to be deleted. */
  sessions?: PageSession[] | undefined;
  /** The project has no such store. */
  isAbsent?: boolean | undefined;
  /** How its repairs protect the user, in a sentence or two. */
  safety?: string | undefined;
}

export interface ProjectReport {
  root: string;
  status: Status;
  stores: StoreReport[];
  /** Commands to run, in order. */
  next: string[];
  /** Past repairs, newest first, each step in words. */
  runs?: { run: string; at: string; undone: boolean; steps: string[] }[] | undefined;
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
