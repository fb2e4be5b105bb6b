import { join } from "node:path";
import { readHookEvent } from "@ledger/adapters";
import { repository } from "../../../test-support/files.js";
import {
  createEpoch,
  healAgent,
  ledgerStatus,
  listAgents,
  observeHook,
  recoverLedger,
  traceAgent,
  whoAmI,
} from "../src/index.js";

/** The library's commands for one root. An `id` makes the caller that Claude Code session. */
export function commandsIn(root) {
  const as = (id, changes = {}) => ({
    cwd: root,
    env: id ? { CLAUDE_CODE_SESSION_ID: id } : {},
    parentPid: 0,
    ...changes,
  });
  return {
    root,
    home: join(root, ".harnery"),
    hook: (id, name, { agent = "claude-code", paths = [], context = {}, ...fields } = {}) =>
      observeHook(readHookEvent(agent, { session_id: id, hook_event_name: name, ...fields }), {
        ...as(undefined, { now: new Date(), editedPaths: paths }),
        ...context,
      }),
    heal: (id, changes) => healAgent(as(id, changes)),
    whoami: (id, changes) => whoAmI(as(id, changes)),
    list: () => listAgents(as(undefined, { stale: true })),
    live: async () => (await listAgents(as(undefined, { stale: true }))).rows.map((row) => row.instance_id),
    trace: (who) => traceAgent(who, as()),
    status: () => ledgerStatus(as()),
    recover: (approvalRecordId) => recoverLedger(as(undefined, { approvalRecordId })),
  };
}

export async function coordinated() {
  const root = repository();
  return { ...commandsIn(root), ledger: (await createEpoch(root)).path };
}
