import fs from "node:fs";
import { join } from "node:path";
import { HarnError, type JsonObject } from "@ledger/findings";
import { isCount, isText } from "@ledger/ledger-schema";
import { type Context, metricsFolder } from "@ledger/project";
import { readLog } from "./log-file.js";
import { type Span, timeOf } from "./time.js";

/** A record's total, and the field of a subagent's row that it sums. */
const TOTALS = {
  total_token_input: "token_input",
  total_token_output: "token_output",
  total_token_input_uncached: "token_input_uncached",
  total_token_cache_read: "token_cache_read",
  total_token_cache_creation: "token_cache_creation",
};

export const TOKEN_FIELDS = [...Object.keys(TOTALS), "total_tokens", "subagents_with_tokens", "_token_schema"];

/** The tokens of the subagents that stopped during a session. Empty unless they can be stated exactly. */
export async function subagentTokens(
  checkouts: string[],
  uuid: string,
  { from, to }: Span,
  { onWarning }: Pick<Context, "onWarning">,
): Promise<JsonObject> {
  let stops: JsonObject[];
  try {
    stops = await readStops(checkouts, uuid.toLowerCase());
  } catch (error) {
    if (!(error instanceof HarnError)) throw error;
    onWarning?.(`${error.message}; the record gets no token totals`);
    return {};
  }
  // Each stop counts the agent's whole transcript, so one that stopped twice is taken at its last.
  const during = stops.filter(({ timestamp }) => timeOf(timestamp) >= from && timeOf(timestamp) <= to);
  const byAgent = new Map(during.map((stop) => [stop.agent_id, stop]));
  // For the same reason, the count of an agent that an earlier session began includes that session's share.
  const isCarriedOver = stops.some(({ timestamp, agent_id }) => timeOf(timestamp) < from && byAgent.has(agent_id));
  if (byAgent.size === 0 || isCarriedOver) return {};
  const totals = Object.entries(TOTALS).flatMap(([total, field]) => {
    const counts = [...byAgent.values()].map((stop) => stop[field]);
    const sum = counts.every(isCount) ? counts.reduce((a, b) => a + b) : undefined;
    return isCount(sum) ? [[total, sum] as const] : [];
  });
  return { ...Object.fromEntries(totals), subagents_with_tokens: byAgent.size, _token_schema: 2 };
}

/** Oldest first. */
async function readStops(checkouts: string[], uuid: string): Promise<JsonObject[]> {
  const stops: JsonObject[] = [];
  const isOurs = (id: unknown) => isText(id) && id.toLowerCase() === uuid;
  const visit = (row: JsonObject) => {
    if (isOurs(row.parent_session_id) && isMeasuredStop(row)) stops.push(row);
  };
  const paths = [...new Set(checkouts)].map((root) => join(metricsFolder(root), "subagents.jsonl"));
  for (const path of paths.filter(fs.existsSync)) {
    const { isUnread, idsInDamage } = await readLog(path, visit, { isRecord: (row) => "agent_id" in row });
    if (isUnread || [...idsInDamage].some(isOurs))
      throw new HarnError("io_error", `${path} has an unreadable line that may belong to this session`);
  }
  return stops.sort((a, b) => timeOf(a.timestamp) - timeOf(b.timestamp));
}

/** Version 1 left cached input out, and a row without its own transcript may hold the parent's totals. */
function isMeasuredStop(row: JsonObject): boolean {
  const isOwnCount = row.schema_version === 2 && row.subagent_transcript_found === true;
  const hasTokens = isCount(row.token_input) || isCount(row.token_output);
  return (
    row.event === "stop" && isOwnCount && hasTokens && isText(row.agent_id) && !Number.isNaN(timeOf(row.timestamp))
  );
}
