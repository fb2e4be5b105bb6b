export {
  AGENT_NAMES,
  AGENTS,
  type AgentName,
  type Caller,
  callersIn,
  isAgentName,
  type Moment,
  nativeSessionId,
} from "./agents.js";
export { type HookEvent, readHookEvent, type ToolAction } from "./payload.js";
export { type Answer, replyTo } from "./reply.js";
