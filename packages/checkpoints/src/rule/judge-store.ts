import { itemsOf } from "@ledger/findings";
import { addedLines } from "../git/commits.js";
import type { Objects } from "../git/objects.js";
import type { Checkpoint, Judgement, Link } from "../model.js";
import { type Session, sliceOf } from "../session.js";
import { actionsOf } from "./actions.js";
import { CLOCK_SLACK_MS, type CommitFacts, editsOn, judged, judgeTogether, once, type SessionFacts } from "./rule.js";

/** A link's own date may be that of a migration, weeks after its commit. */
export function timeOf({ time, checkpoint: { commits } }: Link): number {
  const isNear = commits.some(({ committedAt }) => Math.abs(committedAt - time) <= CLOCK_SLACK_MS);
  const isLate = commits.some(({ committedAt }) => !(committedAt >= time));
  return !isNear && isLate ? Math.min(...commits.map(({ authoredAt }) => authoredAt)) + 1000 : time;
}

export function filesListedIn(metadata: Link["metadata"]): string[] {
  return itemsOf(metadata.files_touched).filter((file) => typeof file === "string");
}

export function commitFactsOf({ changes, summary, isDoubtful }: Checkpoint, objects: Objects): CommitFacts {
  const files = new Set(changes?.keys() ?? filesListedIn(summary));
  return {
    files,
    isFound: changes !== undefined && !isDoubtful,
    addedTo: once((file) => addedLines(objects, changes?.get(file) ?? [])),
    // The path is often absolute on another machine, so its longest end that is a file of the commit counts.
    fileOf(path) {
      const slashed = path.replaceAll("\\", "/");
      for (let at = 0; ; ) {
        if (files.has(slashed.slice(at))) return slashed.slice(at);
        at = slashed.indexOf("/", at) + 1;
        if (at === 0) return undefined;
      }
    },
  };
}

/** What the root should list for these links. Where the commit is not here, that list is all that shows what they edited. */
export function filesOfLinks(checkpoint: Checkpoint, sessions: Map<string, Session>, objects: Objects): string[] {
  const commit = commitFactsOf(checkpoint, objects);
  const files = checkpoint.links.flatMap(({ metadata, sessionId, judgement }) => {
    const edited = editsOn(sessions.get(sessionId)?.actions ?? [], commit).map(({ file }) => file);
    return [...filesListedIn(metadata), ...(commit.isFound ? [] : [...judgement.files, ...edited])];
  });
  return [...new Set(files)].sort();
}

/** Gives every link of these checkpoints its verdict. */
export async function judgeCheckpoints(
  checkpoints: Checkpoint[],
  sessions: Map<string, Session>,
  objects: Objects,
): Promise<void> {
  const factsOf = once((checkpoint: Checkpoint) => commitFactsOf(checkpoint, objects));
  for (const checkpoint of checkpoints) {
    const commit = factsOf(checkpoint);
    const facts = checkpoint.links.map((link): SessionFacts => {
      const session = sessions.get(link.sessionId) as Session;
      const earlier = session.links
        .slice(0, session.links.indexOf(link))
        .filter((other) => other.checkpoint !== checkpoint);
      return {
        id: link.sessionId,
        settled: withoutEvidence(link, session, commit),
        actions: session.actions,
        isReview: session.isReview,
        from: earlier.at(-1)?.time ?? Number.NEGATIVE_INFINITY,
        to: link.time,
        wasIncluded: (file, since) =>
          earlier.some((other) => other.time >= since && factsOf(other.checkpoint).files.has(file)),
        claimedFiles: filesListedIn(link.metadata),
      };
    });
    const judgements = await judgeTogether(facts, commit);
    for (const [at, link] of checkpoint.links.entries()) link.judgement = judgements[at] as Judgement;
  }
}

/** For a link that cannot be placed in time, or whose time no transcript covers. */
function withoutEvidence(
  link: Link,
  { messages, links, isReview }: Session,
  commit: CommitFacts,
): Judgement | undefined {
  const isUndated = Number.isNaN(link.time) || messages.every(({ time }) => Number.isNaN(time));
  const edited = isUndated ? editsOn(actionsOf(sliceOf(link)), commit).map(({ file }) => file) : [];
  if (edited.length > 0) return judged("contributed", "edited", edited);
  if (!isUndated && links.slice(links.indexOf(link)).some(({ transcript }) => transcript === "read")) return undefined;
  return isReview ? judged("not-contributed", "review") : judged("unknown", "no-evidence");
}
