export { type ErrorCode, errnoOf, explainSystemError, HarnError } from "./error.js";
export { bySeverity, type Defect, type DefectTable, type Finding, type FixKind, type Severity } from "./finding.js";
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
export { excerpt, plural, printable, shellCommand } from "./text.js";
