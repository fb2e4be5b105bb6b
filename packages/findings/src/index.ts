export { type ErrorCode, errnoOf, explainSystemError, HarnError } from "./error.js";
export {
  bySeverity,
  codesOf,
  type Defect,
  type DefectTable,
  type Finding,
  type FixKind,
  isAboveNote,
  type Severity,
  STATUSES,
  type Status,
} from "./finding.js";
export {
  fieldsOf,
  formatPath,
  isJsonObject,
  itemsOf,
  type JsonObject,
  type JsonPath,
  type JsonValue,
  stringOf,
} from "./json.js";
export {
  type Applied,
  type Checker,
  type Examination,
  idleStep,
  type Outcome,
  type Progress,
  type Run,
  type Step,
  type Store,
  type StoreOptions,
} from "./store.js";
export { excerpt, firstFew, plural, printable, shellCommand } from "./text.js";
