import { join } from "node:path";
import { HarnError, type JsonObject } from "@ledger/findings";
import { isText } from "@ledger/ledger-schema";
import { isAbsent } from "@ledger/project";
import { readLog } from "./log-file.js";

export interface Skills {
  state: "read" | "missing" | "unreadable";
  malformedLines: number;
  /** By session id in lower case. */
  calls: Map<string, number>;
  /** The sessions that called a skill that starts an orchestrated session. */
  orchestrated: Set<string>;
}

const STARTING_SKILLS: unknown[] = ["session-orchestrator:session", "session-orchestrator:session-start"];

/** Reads the skill calls of a checkout and, from a linked worktree, of the main one too. A call in both counts once. */
export async function readSkills(metricsFolders: string[], signal?: AbortSignal): Promise<Skills> {
  const skills: Skills = { state: "missing", malformedLines: 0, calls: new Map(), orchestrated: new Set() };
  const paths = [...new Set(metricsFolders)].map((folder) => join(folder, "skill-invocations.jsonl"));
  // How often the first file has each call, less the times that the second has matched it.
  const unmatched = new Map<string, number>();

  for (const [index, path] of paths.entries()) {
    const add = ({ event, session_id: id, skill, timestamp }: JsonObject) => {
      if (event !== "selected" || !isText(id)) return;
      if (paths.length > 1) {
        const key = JSON.stringify([timestamp, skill, id]);
        const count = unmatched.get(key) ?? 0;
        unmatched.set(key, index === 0 ? count + 1 : count - 1);
        if (index > 0 && count > 0) return;
      }
      const uuid = id.toLowerCase();
      skills.calls.set(uuid, (skills.calls.get(uuid) ?? 0) + 1);
      if (STARTING_SKILLS.includes(skill)) skills.orchestrated.add(uuid);
    };
    try {
      if (isAbsent(path)) continue;
      const isRecord = (value: JsonObject) => "event" in value && "skill" in value;
      const { malformedLines, isUnread } = await readLog(path, add, { signal, isRecord });
      skills.malformedLines += malformedLines;
      if (skills.state !== "unreadable") skills.state = isUnread ? "unreadable" : "read";
    } catch (error) {
      if (!(error instanceof HarnError)) throw error;
      skills.state = "unreadable";
    }
  }
  return skills;
}
