import { STATUSES } from "@ledger/findings";
import type { ProjectReport } from "./model.js";

/** By status, and then by how many findings are that severe. */
export function worstProjectsFirst<Project extends ProjectReport>(projects: readonly Project[]): Project[] {
  return projects
    .map((project) => ({
      project,
      rank: STATUSES.indexOf(project.status),
      count: project.stores.flatMap(({ findings }) => findings).filter(({ severity }) => severity === project.status)
        .length,
    }))
    .sort((a, b) => a.rank - b.rank || b.count - a.count)
    .map(({ project }) => project);
}
