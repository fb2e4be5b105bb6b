import { type Checker, errnoOf, HarnError, type Store, type StoreOptions } from "@ledger/findings";

export interface Project extends Pick<StoreOptions, "nested" | "sharesRefs"> {
  root: string;
}

/** What the engine works on. A `Checker` that is no whole `Store` is only checked. */
export interface Scope extends StoreOptions {
  stores: readonly (Store | Checker)[];
  projects: readonly Project[];
}

export function isStore(checker: Store | Checker): checker is Store {
  return "plan" in checker;
}

/** Each store in each project, with the options for that project. */
export function eachStore({ stores, projects, ...options }: Scope) {
  return projects.flatMap(({ root, ...place }) =>
    stores.filter(isStore).map((store) => ({ store, root, options: { ...options, ...place } })),
  );
}

export function reasonOf(error: unknown): string {
  if (error instanceof Error && error.name === "AbortError") return "interrupted before anything was replaced";
  return error instanceof HarnError || errnoOf(error) ? (error as Error).message : `internal error: ${error}`;
}
