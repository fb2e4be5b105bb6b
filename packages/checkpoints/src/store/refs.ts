import { shellCommand } from "@ledger/findings";
import type { Repository } from "../git/repository.js";

export type Layout = "refs" | "v1" | "v2";

export interface StoreRef {
  name: string;
  commit: string;
  tree: string;
  layout: Layout;
  /** Holds only v2's raw transcripts. */
  isRaw: boolean;
  /** Of a per-checkpoint ref. */
  id: string | undefined;
  /** The ref that a repair moves. For a remote-tracking ref, that is its local counterpart. */
  localName: string;
  isCheckedOut: boolean;
}

const STORE_REF =
  /^refs\/(heads\/|remotes\/.+?\/)?entire\/checkpoints\/(?:(v1)|v2\/(main|full\/\w+)|\w\w\/([0-9a-f]{12}|\w{26}))$/;
const PREFERENCE: Layout[] = ["refs", "v1", "v2"];

/** In the order in which they count when an id is in several: by layout, and local before remote. */
export async function findStoreRefs(repository: Repository): Promise<StoreRef[]> {
  const patterns = [
    "refs/entire/checkpoints",
    "refs/heads/entire/checkpoints",
    "refs/remotes/**/entire/checkpoints/**",
  ];
  const listing = await repository.run([
    "for-each-ref",
    "--format=%(refname) %(objectname) %(tree) %(worktreepath)",
    ...patterns,
  ]);
  const refs = listing.split("\n").flatMap((line): StoreRef | [] => {
    const [name = "", commit = "", tree, worktree] = line.split(" ");
    const [whole, place = "", v1, v2, id] = STORE_REF.exec(name) ?? [];
    if (!whole || !tree) return [];
    const localName = place.startsWith("remotes/") ? name.replace(place, v1 ? "heads/" : "") : name;
    const layout = id ? "refs" : v1 ? "v1" : "v2";
    return {
      name,
      commit,
      tree,
      layout,
      isRaw: v2?.startsWith("full") ?? false,
      id,
      localName,
      isCheckedOut: Boolean(worktree),
    };
  });
  const rank = ({ layout, name, localName }: StoreRef) => 2 * PREFERENCE.indexOf(layout) + Number(name !== localName);
  return refs.sort((a, b) => rank(a) - rank(b));
}

/** A plain clone brings the v1 branch at most. */
export async function fetchCommand(repository: Repository): Promise<string> {
  const remotes = (await repository.ask("remote"))?.split("\n") ?? [];
  const remote = remotes.includes("origin") ? "origin" : remotes[0] || "origin";
  const refspecs = [
    `+refs/heads/entire/checkpoints/*:refs/remotes/${remote}/entire/checkpoints/*`,
    "refs/entire/*:refs/entire/*",
  ];
  return shellCommand("git", "fetch", remote, ...refspecs);
}
