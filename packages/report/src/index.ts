export { renderHtml } from "./html/page.js";
export type { ProjectReport, Report, ReportedFinding, Status, StoreReport } from "./model.js";
export { STATUSES, worstProjectsFirst } from "./rank.js";
export { type SarifLog, toSarif } from "./sarif.js";
