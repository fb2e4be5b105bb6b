import type { JsonObject } from "@ledger/findings";
import type { Context } from "@ledger/project";

export interface Owner {
  id: string;
  /** How many of the path's first names are the session's folder, which changes when its project moves. */
  depth: number;
  /** The file that resume opens, and none of those that go with it. */
  isMain: boolean;
}

export interface Kin {
  /** The session that started this one as a subagent. */
  parent?: string | undefined;
  /** The session whose first `bytes` it needs, as a fork does. */
  base?: { id: string; bytes: number } | undefined;
}

export interface Listing {
  id: string;
  path: string;
  title: string | undefined;
  cwd: string | undefined;
}

/** How one agent's files make up sessions. */
export interface SessionLayout {
  /** For a file below one of the format's folders. Undefined if it is no session's. */
  ownerOf(names: string[], path: string): Owner | undefined;
  /** Folders of its home that have a folder for each session. */
  sideFolders?: string[];
  /** The name that the user or the agent gave the session, from the end of its file. */
  titleIn?(tail: Buffer): string | undefined;
  /** A record that is no part of the conversation, as the agent may write into a file that was deleted under it. */
  isNote?(record: JsonObject): boolean;
  /** For an agent whose messages each name the one before. */
  linkOf?(record: JsonObject): { id: string; parent: string | undefined } | undefined;
  kinOf?(first: JsonObject): Kin;
  /** A line that makes the session count as just used, for an agent that does not go by the file's time. */
  lineThatRenews?(now: Date): string;
  /** For an agent that does not list a session just because its file is back. */
  enlist?(session: Listing, context: Context & { home: string }): Promise<void>;
}
