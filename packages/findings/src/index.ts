export { type ErrorCode, errnoOf, explainSystemError, HarnError } from "./error.js";
export { bySeverity, type Defect, type DefectTable, type Finding, type FixKind, type Severity } from "./finding.js";
export { formatPath, isJsonObject, type JsonObject, type JsonPath, type JsonValue } from "./json.js";
export { excerpt, plural, printable, shellCommand } from "./text.js";
