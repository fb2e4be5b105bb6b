import { stringOf } from "@ledger/findings";
import { lastTextIn, sessionIdIn } from "../sessions/ends.js";
import type { SessionLayout } from "../sessions/layout.js";

export const claudeLayout: SessionLayout = {
  ownerOf([, name = "", ...below], path) {
    if (below.length > 0) return name === "memory" ? undefined : { id: name, depth: 1, isMain: false };
    const id = /^([^.]+)\.(?:.*\.)?jsonl(?:\.|$)/.exec(name)?.[1];
    // Older releases put a subagent's file beside its session's.
    const owner = id?.startsWith("agent-") ? sessionIdIn(path) : undefined;
    return id === undefined ? undefined : { id: owner ?? id, depth: 1, isMain: !owner && name === `${id}.jsonl` };
  },
  sideFolders: ["file-history", "tasks"],
  isNote: (record) => !("uuid" in record),
  linkOf: ({ uuid, parentUuid }) => (typeof uuid === "string" ? { id: uuid, parent: stringOf(parentUuid) } : undefined),
  titleIn: (tail) => lastTextIn(tail, "customTitle") ?? lastTextIn(tail, "aiTitle"),
};
