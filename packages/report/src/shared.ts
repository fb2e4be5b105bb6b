// What the page and the SARIF log have in common.
import { sep } from "node:path";
import { bySeverity, printable, shellCommand } from "@ledger/findings";
import { Masker } from "@ledger/mirror-renderers";
import type { ProjectReport, Report, ReportedFinding, StoreReport } from "./model.js";

export interface OutputOptions {
  /** The values of its secret variables are masked, besides anything shaped like a credential. */
  env: Readonly<Record<string, string | undefined>>;
}

/** Makes a record's text fit to be passed on: no secret, and no character that disguises its neighbours. */
export type Clean = (text: string) => string;

export function cleanerFor({ env }: OutputOptions): Clean {
  const masker = new Masker(env);
  return (text) => printable(masker.message(text)).toWellFormed();
}

export interface Located {
  project: ProjectReport;
  store: StoreReport;
  finding: ReportedFinding;
  command: string;
}

export function worstFirst({ projects }: Report, list: "findings" | "accepted" = "findings"): Located[] {
  return projects
    .flatMap((project) =>
      project.stores.flatMap((store) =>
        (store[list] ?? []).map((finding) => {
          const command = finding.command ?? shellCommand("harn", "explain", finding.code);
          return { project, store, finding, command };
        }),
      ),
    )
    .sort((a, b) => bySeverity(a.finding, b.finding));
}

/** The deepest folder that holds all the projects. */
export function commonFolder({ projects }: Report): string {
  const [first = [], ...others] = projects.map(({ root }) => root.split(sep));
  const parting = first.findIndex((name, at) => others.some((other) => other[at] !== name));
  return (parting < 0 ? first : first.slice(0, parting)).join(sep) || sep;
}
