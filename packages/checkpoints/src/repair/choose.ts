import type { Analysis } from "../analysis.js";
import type { Checkpoint, Link } from "../model.js";

export const KEEP_REASONS = {
  "last-session": "the checkpoint would be left empty",
  "only-copy": "it holds the only copy of a message",
  "damaged-checkpoint": "the checkpoint is damaged, or not all in this clone",
  "remote-only": "only a remote's copy of the store has it; merge that into the local one first",
} as const;

export type KeepReason = keyof typeof KEEP_REASONS;

/** Of the links that are proven not to have contributed, those that can go without any loss. */
export function removableLinks(
  { refs, linksById }: Analysis,
  checkpoints: Checkpoint[],
): { removed: Link[]; kept: Map<Link, KeepReason> } {
  const gone = new Set<Link>();
  const kept = new Map<Link, KeepReason>();
  const isLeak = ({ judgement }: Link) => judgement.verdict === "not-contributed";
  const hasAuthor = ({ checkpoint }: Link) => Number(!checkpoint.links.every(isLeak));
  const localNames = new Set(refs.map(({ name }) => name));
  // A transcript that must be kept somewhere is best kept where it takes no credit from an author. Short copies go first.
  const leaks = checkpoints.flatMap(({ links }) => links.filter(isLeak));
  leaks.sort((a, b) => hasAuthor(b) - hasAuthor(a) || (a.copy?.bytes ?? 0) - (b.copy?.bytes ?? 0) || b.time - a.time);

  const obstacleTo = (link: Link): KeepReason | undefined => {
    const { checkpoint } = link;
    if (checkpoint.damage.length > 0 || checkpoint.isIncomplete) return "damaged-checkpoint";
    if (checkpoint.parts.some(({ ref }) => ref.name !== ref.localName && localNames.has(ref.localName)))
      return "remote-only";
    if (!hasAuthor(link) && checkpoint.links.at(-1) === link) return "last-session";
    const others = (linksById.get(link.sessionId) ?? []).filter(
      (other) => other !== link && other.checkpoint.store !== "harn" && !gone.has(other),
    );
    return isHeldBy(others, link) ? undefined : "only-copy";
  };
  for (const link of leaks) {
    const obstacle = obstacleTo(link);
    if (obstacle) kept.set(link, obstacle);
    else gone.add(link);
  }
  return { removed: [...gone], kept };
}

function isHeldBy(others: Link[], { transcript, copy, blobs }: Link): boolean {
  const transcriptsOf = (files: Link["blobs"]) =>
    [...files]
      .filter(([name]) => /jsonl|^raw_transcript(\.|$)/.test(name))
      .map(([, oid]) => oid)
      .join();
  if (others.some((other) => transcriptsOf(other.blobs) === transcriptsOf(blobs))) return true;
  if (transcript !== "read" || !copy) return transcript === "absent" && others.length > 0;
  const extending = others.filter((other) => other.copy?.messages === copy.messages);
  if (extending.some((other) => (other.copy?.bytes ?? 0) >= copy.bytes)) return true;
  // A transcript in a form that we do not know has no messages to compare.
  const keys = new Set(
    others.flatMap((other) => other.copy?.messages.slice(0, other.copy.count).map(({ key }) => key) ?? []),
  );
  return copy.count > 0 && copy.messages.slice(0, copy.count).every(({ key }) => keys.has(key));
}
