import fs from "node:fs";
import { join } from "node:path";
import { HarnError } from "@ledger/findings";
import { readIfPresent } from "@ledger/jsonl";
import { isSessionType, isUuid } from "@ledger/ledger-schema";
import type { Context } from "@ledger/project";
import { type Span, timeOf } from "./time.js";

/** The front matter of a `STATE.md`, in which the latest orchestrated session of one agent describes itself. */
export interface SessionState {
  path: string;
  isCompleted: boolean;
  label: string | undefined;
  uuid: string | undefined;
  type: string | undefined;
  branch: string | undefined;
  profile: string | undefined;
  /** The commit that the session started from. */
  startRef: string | undefined;
  /** Milliseconds, or NaN. */
  started: number;
  updated: number;
}

const STATE_FOLDERS = [".claude", ".codex", ".cursor", ".pi"];
const DRIFT_MS = 6 * 60 * 60 * 1000;
const FRONT_MATTER = /^\ufeff?---[ \t]*\r?\n(.*?)\n---[ \t]*\r?(?:\n|$)/s;
const SCALAR = /^([\w-]+):[ \t]*(?:"([^"]*)"|'([^']*)'|(.*?))(?:\s+#.*)?$/;

/** A file that cannot be used is left out with a warning. */
export function readSessionStates(checkouts: string[], { onWarning }: Pick<Context, "onWarning">): SessionState[] {
  const paths = [...new Set(checkouts)].flatMap((root) => STATE_FOLDERS.map((name) => join(root, name, "STATE.md")));
  return paths.filter(fs.existsSync).flatMap((path) => {
    try {
      return stateOf(path, frontMatterOf(path));
    } catch (error) {
      if (!(error instanceof HarnError)) throw error;
      onWarning?.(`${error.message}; it is ignored`);
      return [];
    }
  });
}

/** False only when two spans are clearly apart. Older writers took STATE.md's start from the clock, hours late. */
export function isNear(a: Span, b: Span): boolean {
  return !(a.to + DRIFT_MS < b.from || b.to + DRIFT_MS < a.from);
}

function stateOf(path: string, fields: Map<string, string>): SessionState {
  const session = fields.get("session");
  return {
    path,
    isCompleted: fields.get("status") === "completed",
    // Older files have the UUID in place of the label.
    label: isUuid(session) ? undefined : session,
    uuid: [fields.get("session-id"), session].find(isUuid),
    type: [fields.get("session-type")].find(isSessionType),
    branch: fields.get("branch"),
    profile: fields.get("session-profile"),
    // A branch name there would not say which commit it was at.
    startRef: /^[0-9a-f]{7,64}$/i.exec(fields.get("session-start-ref") ?? "")?.[0],
    started: timeOf(fields.get("started_at")),
    updated: timeOf(fields.get("updated")),
  };
}

/** Line by line: an agent writes this file, and a slip in a list that we do not need must not hide the rest. */
function frontMatterOf(path: string): Map<string, string> {
  const block = FRONT_MATTER.exec(readIfPresent(path) ?? "")?.[1];
  if (block === undefined) throw new HarnError("io_error", `${path} has no front matter`);
  const fields = new Map<string, string>();
  for (const line of block.split("\n")) {
    const [, key, double, single, bare] = SCALAR.exec(line.trimEnd()) ?? [];
    const value = double ?? single ?? bare ?? "";
    if (key && !/^(null|~|#.*|)$/.test(value)) fields.set(key, value);
  }
  if ((fields.get("schema-version") ?? "1") !== "1")
    throw new HarnError("io_error", `${path} has a schema-version other than 1`);
  return fields;
}
