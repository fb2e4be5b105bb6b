// Replaying a commit is not making it.
import fs from "node:fs";
import { resolve } from "node:path";
import type { Repository } from "../git/repository.js";
import type { CommitFacts, SessionFacts } from "../rule/rule.js";
import { MIN_LINE_LENGTH } from "../rule/rule.js";

const REPLAYING = /^(?:rebase|pull|cherry-pick|am|commit \(cherry-pick\))(?:\W|$)/;

/** Whether a rebase, a cherry-pick or `git am` has just made `HEAD`. */
export async function isReplayed(repository: Repository): Promise<boolean> {
  const action = await repository.ask("log", "-g", "-1", "--no-show-signature", "--format=%gs", "HEAD", "--");
  if (action) return REPLAYING.test(action);
  // The reflog is turned off.
  const states = ["rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD"].flatMap((name) => ["--git-path", name]);
  const paths = (await repository.ask("rev-parse", ...states))?.split("\n") ?? [];
  return paths.some((path) => fs.existsSync(resolve(repository.path, path)));
}

/** In a replay only an edit counts whose line the commit adds, as when a conflict was resolved. */
export async function onlyResolutions(session: SessionFacts, commit: CommitFacts): Promise<SessionFacts> {
  const actions: SessionFacts["actions"] = [];
  for (const action of session.actions.filter(({ time }) => time > session.from)) {
    const edits: typeof action.edits = [];
    for (const edit of action.edits) {
      const file = commit.fileOf(edit.path);
      const added = file === undefined ? undefined : await commit.addedTo(file);
      const lines = edit.written.split("\n").map((line) => line.trim());
      if (lines.some((line) => line.length >= MIN_LINE_LENGTH && added?.has(line))) edits.push(edit);
    }
    if (edits.length > 0) actions.push({ ...action, edits, isOpaque: false, makesCommit: false });
  }
  return { ...session, actions };
}
