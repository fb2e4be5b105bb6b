// What agents call. It never exits 2, which would block them.
import { AGENT_NAMES, type AgentName, isAgentName, readHookEvent, replyTo } from "@ledger/adapters";
import { isJsonObject, printable } from "@ledger/findings";
import { parseJson } from "@ledger/jsonl";
import { readAll, writeAll } from "./descriptors.js";
import { answerHook } from "./hook/answer.js";
import type { Install } from "./host.js";

const USAGE = `Usage: harn-hook ${AGENT_NAMES.join("|")} < payload.json\nAgents call this. "harn init" adds it to their settings.\n`;

/** Runs `harn-hook` in this process. */
export async function hookMain([agent]: readonly string[], { version, scripts }: Install): Promise<void> {
  if (agent === "--version" || agent === "--help" || agent === "-h") {
    writeAll(1, agent === "--version" ? `${version}\n` : USAGE);
  } else if (isAgentName(agent)) {
    const reply = await replyFor(agent, scripts).catch((error: unknown) => {
      complain(`crashed, so it has no opinion: ${error}`);
      return replyTo(agent, undefined, { warning: `harn-hook crashed, so the ledger is unguarded: ${error}` });
    });
    if (reply) writeAll(1, `${reply}\n`);
  } else {
    writeAll(2, USAGE);
    process.exitCode = 1;
  }
}

async function replyFor(agent: AgentName, scripts: string): Promise<string> {
  const payload = parseJson(readAll(0).toString().trim());
  if (!isJsonObject(payload)) {
    complain("its input is not a JSON object, so it has no opinion");
    return replyTo(agent, undefined, {});
  }
  const event = readHookEvent(agent, payload);
  const host = {
    cwd: process.cwd(),
    env: process.env,
    scripts,
    now: new Date(),
    parentPid: process.ppid,
    onWarning: complain,
  };
  const answer = await answerHook(event, host);
  if (answer.warning) writeAll(2, `${answer.warning.split("\n").map(printable).join("\n")}\n`);
  return replyTo(agent, event.moment, answer);
}

function complain(message: string): void {
  writeAll(2, `harn-hook: ${printable(message)}\n`);
}
