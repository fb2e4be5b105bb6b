export { CanonicalRecords } from "./canonical.js";
export {
  AGENT_COUNTERS,
  isBackfillStub,
  isCount,
  isMeasuredSession,
  isRealSession,
  isSessionType,
  isText,
  isUuid,
  looksLikeSession,
  placeholderFields,
  REPAIR_SOURCE_PREFIX,
  sessionIdOf,
} from "./record.js";
export { compareTimestamps, isTimestamp, type NormalTimestamp, normaliseTimestamp } from "./timestamp.js";
export { isValidSession, type Validation, type Violation, validateSession } from "./validate.js";
export type { SessionRecord } from "./zod.js";
