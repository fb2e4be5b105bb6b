import { shellCommand } from "@ledger/findings";
import { type Options, openRepository } from "../analysis.js";
import { Objects } from "../git/objects.js";
import type { Repository } from "../git/repository.js";
import { ownRecords } from "./recorded.js";
import { addToShared, OWN_REF, SHARE_SETTING, TEAM_REFS } from "./shared.js";

export interface Sharing {
  /** Whether the git hook adds each further commit. */
  sharing: boolean;
  ref: string;
  /** How many records this call added. */
  added: number;
  /** harn runs neither. `push` is null while there is nothing to push. */
  push: string | null;
  fetch: string;
}

/** Puts this clone's records into a ref that can be pushed, now and after each commit. `off` ends the latter. */
export async function shareRecords(options: Options & { off?: boolean | undefined; now?: Date }): Promise<Sharing> {
  const repository = await openRepository(options);
  const known = await repository.ask("config", "--local", SHARE_SETTING);
  const result = {
    sharing: !options.off,
    ref: OWN_REF,
    added: 0,
    push: null,
    fetch: await fetchSharedCommand(repository),
  };
  if (options.off) {
    if (known !== undefined) await repository.run(["config", "--local", "--unset-all", SHARE_SETTING]);
    return result;
  }
  const id =
    known && /^\w+$/.test(known) ? known : process.getBuiltinModule("node:crypto").randomBytes(6).toString("hex");
  const { own } = await ownRecords(repository, options.env);
  const objects = new Objects(repository);
  const added = await addToShared([...own.values()], { repository, objects }, options.now ?? new Date()).finally(() =>
    objects.close(),
  );
  if (id !== known) await repository.run(["config", "--local", SHARE_SETTING, id]);
  const remote = (await repository.mainRemote()) ?? "origin";
  const hasRef = await repository.ask("rev-parse", "--verify", "--quiet", OWN_REF);
  return {
    ...result,
    added,
    push: hasRef ? shellCommand("git", "push", remote, `${OWN_REF}:${TEAM_REFS}/${id}`) : null,
  };
}

export async function fetchSharedCommand(repository: Repository): Promise<string> {
  return shellCommand("git", "fetch", (await repository.mainRemote()) ?? "origin", `${TEAM_REFS}/*:${TEAM_REFS}/*`);
}
