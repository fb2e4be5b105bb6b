export {
  type Defect,
  type DefectTable,
  type ErrorCode,
  type Finding,
  HarnError,
  type JsonObject,
  type JsonValue,
} from "@ledger/findings";
export {
  type FieldChange,
  FRAMING_DEFECTS,
  type Progress,
  REWRITE_DEFECTS,
  type RestoreResult,
  type Row,
} from "@ledger/jsonl";

export { type ApplyOptions, type ApplyResult, applyPlan } from "./engine/apply.js";
export { type CheckResult, checkFile, type RunOptions } from "./engine/check.js";
export { type PlanOptions, planRepair, type RepairPlan } from "./engine/plan.js";
export type { Change, ChangeDetail } from "./engine/plan-builder.js";
export { type RestoreOptions, restoreFile } from "./engine/restore.js";
export {
  defineRules,
  type FileProblem,
  type FileRule,
  type Fix,
  type Problem,
  type RowRef,
  type RuleSet,
} from "./engine/rules.js";

export { type Banner, type BannerEntry, bannerOf, sessionBanner } from "./sessions/banner.js";
export { checkSessionLedger, type SessionCheck, type SessionCheckOptions } from "./sessions/check.js";
export { repairSessionLedger, type SessionRepairOptions } from "./sessions/repair.js";
export { type RecordRepair, repairSessionRecord } from "./sessions/repair-record.js";
export type { SessionRepairReport } from "./sessions/report.js";
export { restoreSessionLedger, type SessionRestoreOptions, type SessionRestoreReport } from "./sessions/restore.js";
export { sessionRules } from "./sessions/rules.js";
export { whyNotWritable } from "./sessions/target.js";
