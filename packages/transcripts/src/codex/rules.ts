import { excerpt } from "@ledger/findings";
import type { FileProblem, Fix } from "@ledger/repair-engine";
import type { Code } from "../defects.js";
import type { Issue } from "../inspector.js";
import { callIdsIn, type Item, pathOf, type Turn } from "./history.js";

/** A prompt or a reply as the user is shown it. The model's copy is a record of its own. */
export interface Shown extends Pick<Item, "row" | "digest" | "turn"> {
  kind: "prompt" | "reply";
}

export function callIssues(history: Item[]): Issue[] {
  const [calls, outputs] = [callIdsIn(history, "call"), callIdsIn(history, "output")];
  return history.flatMap(({ row: { line, path }, kind, callId, hasBadName, turn }): Issue[] => {
    if (kind !== "call" && kind !== "output") return [];
    const issue = (code: Code, text: string, severity: Issue["severity"]): Issue[] => [
      { code, line, path, message: `call ${excerpt(callId ?? "without an id", 60)} ${text}`, severity, fix: "none" },
    ];
    if (hasBadName)
      return issue("bad_tool_name", "has a name that is too long, or holds control characters", undefined);
    if (!turn.isComplete || (kind === "call" ? outputs : calls).has(callId)) return [];
    return kind === "call"
      ? issue("unanswered_call", "has no output; Codex fills the gap by itself", "note")
      : issue("orphan_result", "has only an output; Codex leaves that out by itself", "note");
  });
}

/** The later of two items with one id. An exact repeat goes, and any other only loses its id. */
export function repeatedItems(history: Item[], isRead: (item: Item) => boolean) {
  const firsts = new Map<string, Item>();
  const issues: Issue[] = [];
  const problems: FileProblem<Code>[] = [];
  const [removed, renamed] = [new Set<Item>(), new Set<Item>()];
  for (const item of history) {
    const { id, row } = item;
    if (id === undefined || id.includes("REDACTED")) continue;
    const first = firsts.get(id);
    if (!first) firsts.set(id, item);
    else if (first.row !== row) {
      const isRepeat = first.fingerprint !== undefined && first.fingerprint === item.fingerprint;
      const message = `the item ${excerpt(id, 60)} is also on line ${first.row.line}${first.row.path === row.path ? "" : ` of ${first.row.path}`}`;
      // Codex sends only one if the other is on a line that it skips.
      const severity = isRead(first) && isRead(item) ? undefined : "note";
      issues.push({ code: "duplicate_item", line: row.line, path: row.path, message, severity });
      const fix = isRepeat ? ({ op: "removeLine" } as const) : withoutId(item);
      problems.push({ code: "duplicate_item", row, fix: [fix] });
      (isRepeat ? removed : renamed).add(item);
    }
  }
  return { issues, problems, removed, renamed };
}

export function withoutId(item: Item): Fix {
  return { op: "delete", path: [...pathOf(item), "id"] };
}

/** Codex words some messages differently for the model, so one is lost only if its turn is also short of them. */
export function lostMessages(shown: Shown[], items: Item[]): Issue[] {
  const keyOf = ({ kind, digest }: Pick<Item, "kind" | "digest">) => `${kind} ${digest}`;
  const sent = new Set(items.map(keyOf));
  const unmatched = shown.filter((each) => each.turn.isComplete && !sent.has(keyOf(each)));
  if (unmatched.length === 0) return [];
  const seen = new Set(shown.map(keyOf));
  const spare = new Map<Turn, string[]>();
  for (const item of items)
    if (!seen.has(keyOf(item))) spare.get(item.turn)?.push(item.kind) ?? spare.set(item.turn, [item.kind]);
  return unmatched.flatMap(({ row: { line }, kind, turn }): Issue[] => {
    const message = `Codex shows this ${kind}, but the model's copy is not in the file`;
    return spare.get(turn)?.includes(kind) ? [] : [{ code: "message_lost", line, message }];
  });
}
