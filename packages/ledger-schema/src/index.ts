export { AGENT_COUNTERS, isCount, isRealSession, isText, placeholderFields, sessionIdOf } from "./record.js";
export { compareTimestamps, isTimestamp, type NormalTimestamp, normaliseTimestamp } from "./timestamp.js";
export { type Validation, type Violation, validateSession } from "./validate.js";
export type { SessionRecord } from "./zod.js";
