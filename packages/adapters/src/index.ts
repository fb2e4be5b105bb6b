export {
  AGENT_NAMES,
  AGENTS,
  type AgentName,
  type Caller,
  callersIn,
  type HookLevel,
  hasProjectHook,
  isAgentName,
  type Moment,
  nativeSessionId,
} from "./agents.js";
export { type HookEvent, readHookEvent, senderOfUnreadable, type ToolAction } from "./payload.js";
export { type Answer, replyTo } from "./reply.js";
