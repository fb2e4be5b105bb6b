// When a turn ends, Entire writes the slots of that turn's checkpoints again, by their numbers.
import fs from "node:fs";
import { join, resolve } from "node:path";
import { fieldsOf, itemsOf } from "@ledger/findings";
import { orNothing, parseJson, readIfPresent } from "@ledger/jsonl";
import type { Repository } from "../git/repository.js";

const ANY_ID = /\b(?:[0-9a-f]{12}|[0-9A-Z]{26})\b/g;

/** The checkpoints that must not be renumbered yet. */
export async function idsInOpenTurns(repository: Repository): Promise<Set<string>> {
  const gitFolder = (await repository.run(["rev-parse", "--git-common-dir"])).trimEnd();
  const folder = resolve(repository.path, gitFolder, "entire-sessions");
  const names = (orNothing(() => fs.readdirSync(folder)) ?? []).filter((name) => name.endsWith(".json"));
  const ids = names.flatMap((name) => {
    const text = readIfPresent(join(folder, name))?.trim() ?? "";
    const state = parseJson(text);
    // In a file that is being written, any id may be of the turn.
    return state === undefined ? (text.match(ANY_ID) ?? []) : itemsOf(fieldsOf(state).turn_checkpoint_ids).map(String);
  });
  return new Set(ids);
}
