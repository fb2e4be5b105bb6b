import { sessionIdIn } from "../sessions/ends.js";
import type { SessionLayout } from "../sessions/layout.js";

export const geminiLayout: SessionLayout = {
  ownerOf([, kind, name = "", ...below], path) {
    const owned = (id: string | undefined, isMain: boolean) => (id ? { id, depth: 1, isMain } : undefined);
    if (kind === "tool-outputs") return owned(below[0] && /^session-(.+)/.exec(name)?.[1], false);
    if (kind !== "chats") return undefined;
    if (below.length > 0) return owned(name, false);
    // A file's name has only the start of the id.
    const start = /(\w+)\.jsonl?$/.exec(name)?.[1];
    return owned(start && (sessionIdIn(path) ?? start), true);
  },
  lineThatRenews: (now) => `${JSON.stringify({ $set: { lastUpdated: now.toISOString() } })}\n`,
};
