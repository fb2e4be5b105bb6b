import { plural } from "@ledger/findings";
import { Analysis, type Options } from "../analysis.js";
import type { Checkpoint, Link } from "../model.js";
import { filesOfLinks, judgeCheckpoints } from "../rule/judge-store.js";
import { type Choice, type KeepReason, removableLinks } from "./choose.js";
import { summaryFor } from "./summary.js";
import { type MovedRef, type Rewrites, refuseCheckedOut, rewriteStore, writeBlob } from "./write.js";

export interface LinkChange {
  checkpoint: string;
  slot: number;
  session_id: string;
  reason: string;
}

export interface CheckpointRepair {
  /** False when a new commit failed verification, and no ref was moved. */
  ok: boolean;
  mode: "dry-run" | "apply";
  removed: LinkChange[];
  /** Links that did not contribute, and stay. */
  kept: (LinkChange & { why: KeepReason })[];
  refs: MovedRef[];
  /** Stores of a layout that counts less, with their own unchanged copies of repaired checkpoints. */
  other_copies: string[];
  fetch: string | null;
}

/** The trailer's value is a format version, and an id that the commits of one repair share. */
export const REPAIR_TRAILER = "Harn-Repair: v1";

/** Removes the links that are proven not to have contributed. Without `apply` it is a preview. */
export function repairCheckpoints(options: Options & { apply?: boolean | undefined }): Promise<CheckpointRepair> {
  return Analysis.with(options, async (analysis) => {
    await analysis.judge();
    const originals = new Map(analysis.store.checkpoints.map((checkpoint) => [checkpoint, { ...checkpoint }]));
    const { removed, kept } = await settle(analysis);
    const changed = [...new Set(removed.map(({ checkpoint }) => checkpoint))];
    const refs = new Set(changed.flatMap(({ parts }) => parts.map(({ ref }) => ref)));
    const report: CheckpointRepair = {
      ok: true,
      mode: options.apply ? "apply" : "dry-run",
      removed: removed.map(changeOf),
      kept: [...kept].map(([link, why]) => ({ ...changeOf(link), why })),
      refs: [...refs].map(({ localName, commit }) => ({ ref: localName, from: commit, to: null })),
      other_copies: [...new Set(changed.flatMap(({ alsoIn }) => alsoIn))],
      fetch: await analysis.fetchHint(),
    };
    if (!options.apply || changed.length === 0) return report;

    refuseCheckedOut(refs);
    const rewrites: Rewrites = new Map([...refs].map((ref) => [ref, new Map()]));
    for (const checkpoint of changed) {
      const summary = await writeBlob(
        analysis.repository,
        summaryFor(originals.get(checkpoint) as Checkpoint, checkpoint),
      );
      const gone = removed.filter((link) => link.checkpoint === checkpoint).map(({ slot }) => slot);
      for (const [at, { ref, folder, entries }] of checkpoint.parts.entries()) {
        const renumbered = entries.flatMap((entry) => {
          const [, slot, rest] = /^(\d+)(\/.*)/s.exec(entry.path) ?? [];
          if (slot === undefined)
            return at === 0 && entry.path === "metadata.json" ? { ...entry, oid: summary } : entry;
          const place = checkpoint.links.findIndex((link) => link.slot === Number(slot));
          // A raw transcript without metadata is no link, and is not ours to drop.
          return gone.includes(Number(slot))
            ? []
            : { ...entry, path: `${place >= 0 ? place : `unlisted-${slot}`}${rest}` };
        });
        rewrites.get(ref)?.set(folder, renumbered);
      }
    }
    const id = process.getBuiltinModule("node:crypto").randomUUID();
    const list = report.removed.map(
      ({ checkpoint, slot, session_id, reason }) => `${checkpoint}/${slot} ${JSON.stringify(session_id)} ${reason}`,
    );
    const message = `Remove ${plural(removed.length, "link")} that did not contribute\n\n${list.join("\n")}\n\n${REPAIR_TRAILER} ${Date.now()}-${id}\n`;
    const moves = await rewriteStore(analysis.repository, rewrites, message);
    return { ...report, ok: moves !== undefined, refs: moves ?? [] };
  });
}

function changeOf({ checkpoint, slot, sessionId, judgement }: Link): LinkChange {
  return { checkpoint: checkpoint.id, slot, session_id: sessionId, reason: judgement.reason };
}

/** Removing a link widens its session's next window, which can decide another. So this goes on until nothing changes. */
async function settle(analysis: Analysis): Promise<Choice> {
  const { checkpoints } = analysis.store;
  for (const removed: Link[] = []; ; ) {
    const round = await removableLinks(analysis, checkpoints);
    if (round.removed.length === 0)
      return { removed: removed.sort((a, b) => a.time - b.time || a.slot - b.slot), kept: round.kept };
    for (const link of round.removed) {
      const { checkpoint, sessionId } = link;
      const own = analysis.linksById.get(sessionId) ?? [];
      own.splice(own.indexOf(link), 1);
      checkpoint.links = checkpoint.links.filter((other) => other !== link);
      checkpoint.summary = {
        ...checkpoint.summary,
        files_touched: filesOfLinks(checkpoint, analysis.sessions, analysis.objects),
      };
      removed.push(link);
    }
    await judgeCheckpoints(checkpoints, analysis.sessions, analysis.objects);
  }
}
