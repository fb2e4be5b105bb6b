// Decides which faults of the links to mend, by trying each choice on the model of the client. No choice stands that
// would take a message from resume.
import { plural } from "@ledger/findings";
import type { Code } from "../defects.js";
import type { Issue } from "../inspector.js";
import { type Comparison, rivalBranches } from "./branches.js";
import { isWithinBridge } from "./bridge.js";
import type { Case } from "./case.js";
import { duplicateFaults } from "./duplicates.js";
import type { Fault } from "./fault.js";
import { Graph } from "./graph.js";
import { linkFaults } from "./links.js";
import type { Node } from "./node.js";
import { type Resumed, resume } from "./resume.js";

export interface Structure {
  /** With the changes that the surgery now holds. */
  mended: Resumed;
  /** The messages that resume has lost, and that a plain repair gives back. */
  lost: Set<Node>;
  /** What resume loaded before it was moved to another branch. */
  leftBehind: Node[] | undefined;
  /** Something was asked for that takes messages from resume, though not from the file. */
  isTraded: boolean;
  issues: Issue[];
  gone: string[];
}

/** The messages of `after` that `before` lacks. */
export function gained(before: Resumed, after: Resumed): Node[] {
  const had = new Set(before.sent.map(({ uuid }) => uuid));
  return after.sent.filter(({ uuid }) => !had.has(uuid));
}

/** Those of `messages` that are not among `kept`, and that no compaction or `/clear` there is meant to leave behind. */
export function missingFrom(kept: Node[], messages: Node[], { live }: Resumed): Node[] {
  const freshStart = live.slice(0, 2).find(({ isFreshStart }) => isFreshStart)?.order ?? -1;
  const uuids = new Set(kept.map(({ uuid }) => uuid));
  return messages.filter(({ uuid, order }) => !uuids.has(uuid) && order > freshStart);
}

export function mendStructure(examined: Case): Structure {
  return new Mender(examined).decide();
}

class Mender {
  private readonly issues: Issue[] = [];

  constructor(private readonly examined: Case) {}

  decide(): Structure {
    const { now, optIn } = this.examined;
    const found = this.findFaults();
    let certain = found.filter(({ isGuess }) => !isGuess);
    let mended = this.tryWith(certain);
    const lostNow = new Set(gained(now, mended));
    const unproven = ({ onlyIfLost }: Fault) => onlyIfLost && !lostNow.has(onlyIfLost);
    if (certain.some(unproven)) {
      certain = certain.filter((fault) => !unproven(fault));
      mended = this.tryWith(certain);
    }

    // First give up the links that undo a bridge of the client's, then all of them.
    const guesses = found.filter(({ isGuess }) => isGuess);
    for (const isDoubtful of [({ node }: Fault) => now.bridged.has(node), ({ isSilent }: Fault) => !isSilent]) {
      if (this.keepsAll(mended)) break;
      guesses.push(...certain.filter(isDoubtful));
      certain = certain.filter((fault) => !isDoubtful(fault));
      mended = this.tryWith(certain);
    }
    const lost = new Set(gained(now, mended));
    const needed = certain.filter(this.bearsOn(mended));
    const rival = this.examined.file.nodes.length > 0 ? this.rivalOf(mended) : undefined;
    const open = guesses.filter(this.bearsOn(mended));
    this.reportFaults(needed, mended, lost);

    const wanted = [
      ...this.offerGuesses(certain, open, mended),
      ...(rival ? this.offerRival(certain, rival, mended) : []),
    ];
    const granted = wanted.filter(({ code }) => optIn.includes(code));
    const all = [...certain, ...granted];
    const used = granted.length > 0 ? all.filter(this.bearsOn(this.tryWith(all), mended)) : needed;
    const isSwitched = granted.some(({ code }) => code === "stale_branch") && rival && !isStrayed(rival);
    return {
      mended: used.length === certain.length && wanted.length === 0 ? mended : this.tryWith(used),
      lost,
      leftBehind: isSwitched ? mended.live : undefined,
      isTraded: granted.length > 0,
      issues: this.issues,
      gone: [...new Set([...used, ...open].flatMap(({ gone }) => gone ?? []))],
    };
  }

  /** Links are judged once each uuid names one record. */
  private findFaults(): Fault[] {
    const { file, surgery, release, damage, requests, now } = this.examined;
    const graph = damage.length === 0 ? now.graph : new Graph(file, release);
    const duplicates = duplicateFaults(file.nodes, graph);
    for (const fault of duplicates) fault.mend(surgery, fault.code);
    const distinct = duplicates.length > 0 ? new Graph(surgery.records, release) : graph;
    const links = linkFaults(distinct, damage, requests);
    const { loop } = now;
    const isLoopOfTwins = loop && duplicates.length > 0 && links.every(({ code }) => code !== "cycle");
    const cycle: Fault[] = isLoopOfTwins
      ? [{ code: "cycle", node: loop, message: "its parent leads back into the chain", mend() {} }]
      : [];
    return [...duplicates, ...cycle, ...links, ...stalePreserved(distinct)];
  }

  /** Makes exactly these changes, and then sees to it that resume starts where it should. */
  private tryWith(faults: Fault[]): Resumed {
    const { surgery, release, now, file, damage } = this.examined;
    surgery.reset();
    this.ending = undefined;
    for (const fault of faults) fault.mend(surgery, fault.code);
    const mended = faults.length + damage.length === 0 ? now : resume(surgery.records, release);
    if (faults.some(({ code }) => code === "stale_branch") || mended.isChosen || file.nodes.length === 0) return mended;

    const rivals = rivalBranches(mended);
    const sequel = rivals.findLast(({ ownMessages }) => ownMessages.length === 0);
    // A `last-prompt` that is read again may name another branch than the one that resume has been loading.
    const latest = now.sent.at(-1);
    const former = this.keepsAll(mended) ? undefined : (rivals.find(({ last }) => last === latest)?.tip ?? latest);
    for (const tip of [former, sequel?.tip]) {
      if (!tip) continue;
      surgery.resumeAt(tip, "stale_leaf", release.startsFromLeaf && !release.startsFromLastWritten);
      const moved = resume(surgery.records, release);
      if (this.keepsAll(moved) && (tip === former || gained(mended, moved).length > 0)) {
        this.ending = tip === former ? undefined : sequel?.first;
        return moved;
      }
      surgery.reset();
      for (const fault of faults) fault.mend(surgery, fault.code);
    }
    return mended;
  }

  /** The first message past the point where resume stops, when the last try moved that point. */
  private ending: Node | undefined;

  private keepsAll(after: Resumed): boolean {
    return after === this.examined.now || missingFrom(after.live, this.examined.now.sent, after).length === 0;
  }

  /** A fault off the loaded branch does no harm, and is left alone. */
  private bearsOn(...states: Resumed[]): (fault: Fault) => boolean {
    const live = new Set(states.flatMap((state) => state.live));
    return ({ code, node }) => live.has(node) || code === "duplicate_uuid" || code === "stale_branch";
  }

  private reportFaults(faults: Fault[], mended: Resumed, lost: Set<Node>): void {
    const { release, now } = this.examined;
    const isCopedWith = ({ node, parent, code }: Fault) => {
      if (code === "stale_preserved")
        return !mended.graph.kept?.uuids.some((uuid) => lost.has(mended.graph.byUuid.get(uuid) as Node));
      if (!parent || !release.bridgesGaps) return false;
      return now.chain.has(node) ? now.bridged.get(node) === parent : isWithinBridge(parent, node);
    };
    for (const fault of faults.filter(({ isSilent }) => !isSilent)) {
      const isHarmless = lost.size === 0 || isCopedWith(fault);
      const { code, node, message } = fault;
      this.issues.push({ code, line: node.row.line, message, severity: isHarmless ? "note" : undefined, fix: "safe" });
    }
    if (this.ending) {
      const message = "resume stops before this message, at an earlier one that it takes for the last";
      this.issues.push({ code: "stale_leaf", line: this.ending.row.line, message });
    }
  }

  private offerGuesses(certain: Fault[], guesses: Fault[], mended: Resumed): Fault[] {
    if (guesses.length === 0) return [];
    const code: Code = "uncertain_link";
    const offered = guesses.map((fault) => ({ ...fault, code }));
    const gain = gained(mended, this.tryWith([...certain, ...offered])).length;
    for (const { node, message } of offered)
      this.issues.push({
        code,
        line: node.row.line,
        message: gain > 0 ? `${message}, which would give resume ${plural(gain, "more message")}` : message,
        severity: gain > 0 ? undefined : "note",
      });
    return offered;
  }

  private rivalOf(mended: Resumed): Comparison | undefined {
    return rivalBranches(mended).find(
      (branch) => branch.size > branch.ownMessages.length || (branch.isNewest && !mended.isChosen),
    );
  }

  private offerRival(certain: Fault[], rival: Comparison, mended: Resumed): Fault[] {
    const { release } = this.examined;
    const [strayed] = rival.own;
    const fault: Fault = {
      code: "stale_branch",
      node: rival.first,
      message: "",
      mend: (surgery, code) =>
        strayed && isStrayed(rival)
          ? surgery.relink(strayed, rival.tip.uuid, code)
          : surgery.resumeAt(rival.tip, code, release.startsFromLeaf && !release.startsFromLastWritten),
    };
    const switched = this.tryWith([...certain, fault]);
    const [behind, own] = [gained(mended, switched).length, rival.ownMessages.length];
    if (behind === 0 || (behind <= own && !rival.isNewest)) return [];
    const [ownFirst] = rival.ownMessages;
    const isRewind = mended.isChosen || (ownFirst?.isPrompt && ownFirst.order > rival.last.order && !isStrayed(rival));
    const kind = behind > own ? "a longer" : "a newer";
    this.issues.push({
      code: "stale_branch",
      line: rival.first.row.line,
      message: `resume loads a branch of ${plural(mended.sent.length, "message")}, and leaves ${behind} behind on ${kind} one that starts here${isRewind ? ", as after a rewind" : ""}`,
      severity: isRewind ? "note" : undefined,
    });
    return [fault];
  }
}

/** The loaded branch came after the other had ended, and began with nothing that the user typed. */
function isStrayed({ own, last, fork }: Comparison): boolean {
  const opening = own.find(({ role }) => role);
  return fork !== undefined && opening !== undefined && !opening.isPrompt && (own[0]?.order ?? 0) > last.order;
}

function stalePreserved({ kept, byUuid }: Graph): Fault[] {
  const present = kept?.uuids.filter((uuid) => byUuid.has(uuid)) ?? [];
  if (!kept?.isListed || present.length === kept.uuids.length) return [];
  const missing = kept.uuids.length - present.length;
  return [
    {
      code: "stale_preserved",
      node: kept.boundary,
      message: `${missing} of the ${plural(kept.uuids.length, "record")} that the compaction keeps ${missing === 1 ? "is" : "are"} not in the file, so resume leaves out all of them`,
      mend: (surgery, code) => surgery.keepOnly(kept.boundary, present, code),
      gone: `${plural(missing, "record")} that the compaction on line ${kept.boundary.row.line} kept`,
    },
  ];
}
