import type { ProjectReport, Status } from "./model.js";

export const STATUSES: readonly Status[] = ["alert", "warn", "unchecked", "ok"];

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
