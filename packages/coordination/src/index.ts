export { type AgentList, type AgentRow, listAgents, whoAmI } from "./commands/agents.js";
export { type HealOptions, type HealReport, healAgent } from "./commands/heal.js";
export { type Receipt, type Recovery, recoverLedger } from "./commands/recover.js";
export { type LedgerStatus, ledgerStatus } from "./commands/status.js";
export { type Trace, type TraceOptions, traceAgent } from "./commands/trace.js";
export { COORDINATION_DEFECTS } from "./defects.js";
export { type CoordinationCode, CoordinationError } from "./error.js";
export { type HookContext, observeHook } from "./observe.js";
export { createEpoch, type EpochChange, removeUnusedEpoch } from "./own/epoch.js";
