export { STATUSES, type Status } from "@ledger/findings";
export { renderHtml } from "./html/page.js";
export type { ProjectReport, Report, ReportedFinding, StoreReport } from "./model.js";
export { worstProjectsFirst } from "./rank.js";
export { type SarifLog, toSarif } from "./sarif.js";
