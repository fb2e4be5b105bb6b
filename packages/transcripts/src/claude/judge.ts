// The verdict on one transcript. The links come first: what a relink brings back must be fit to send too.
import { excerpt } from "@ledger/findings";
import { defectBehind } from "../client-errors.js";
import { TRANSCRIPT_DEFECTS } from "../defects.js";
import type { Issue, Outcome } from "../inspector.js";
import { type Case, issueOf } from "./case.js";
import { CONTENT_RULES, type Flaw } from "./content-rules.js";
import type { Node } from "./node.js";
import { takenFrom } from "./rehearsal.js";
import { type Resumed, resume } from "./resume.js";
import { mendStructure, type Structure } from "./structure.js";

/** These come back with every request. */
const LASTING_ERROR = /\b(?:400|413|422)\b(?![,.]\d)|invalid_request|too (?:long|large)/i;
/** These pass, or concern the account and not the session, whatever their status. */
const PASSING_ERROR =
  /rate.?limit|usage limit|overloaded|credit balance|organization has been disabled|content filtering|API Error: (?:429|5\d\d)/i;

export function judge(examined: Case): Outcome {
  const { now, surgery, release, failed } = examined;
  const structure = mendStructure(examined);
  const { mended, gone, copy } = structure;

  const rejection = rejectionIn(mended);
  const rejectedFor = rejection && defectBehind(rejection.error ?? "");
  const stuck = rejection && { line: rejection.row.line, message: excerpt(rejection.error ?? "", 300) };
  const { kept } = mended.graph;
  const named = new Set([...(kept?.uuids ?? []), kept?.anchor, surgery.records.pointers.at(-1)?.leaf]);
  const flaws: Flaw[] = [];
  const report = (flaw: Flaw) => flaws.push(flaw);
  for (const rule of CONTENT_RULES) rule({ ...examined, resumed: mended, rejection, rejectedFor, named, report, gone });
  surgery.closeGaps();

  // Whatever the lab saw of this release, a stored error shows that here it did not cope.
  const isHarmful = ({ code, isMendedBy }: Flaw) =>
    !isMendedBy(release) || (code === rejectedFor && (!failed.isOutdated || code === "bad_tool_id"));
  const causes = flaws.filter((flaw) => (rejectedFor ? flaw.code === rejectedFor : !flaw.isMendedBy(failed.release)));
  const isFreed =
    causes.length > 0 ? causes.every(({ isUnfixed }) => !isUnfixed) : isFreedByLinks(rejectedFor, structure);
  if (rejection && isFreed) surgery.clearError(rejection, causes[0]?.code ?? "chain_break");

  const after = flaws.length > 0 ? resume(surgery.records, release) : mended;
  const flawIssues = flaws.map((flaw): Issue => {
    const fix = flaw.isUnfixed && flaw.code === "unanswered_call" ? "none" : undefined;
    return { ...issueOf(flaw, isHarmful(flaw)), fix };
  });
  // Each fault looked harmless alone, and yet together they lose something.
  const isCause = ({ code }: Issue) => TRANSCRIPT_DEFECTS[code].fix === "safe" && code !== "stale_leaf";
  const harmfulLines = harmfulLinesOf(examined, structure);
  if (structure.lost.size > 0 && harmfulLines.size === 0 && structure.issues.every(({ severity }) => severity))
    for (const issue of structure.issues) if (isCause(issue)) issue.severity = undefined;

  const obstacle = obstacleTo(examined, structure, after, flaws.filter(isHarmful));
  return {
    issues: [...structure.issues, ...lostBoundary(mended, examined), ...flawIssues],
    harmfulLines,
    problems: surgery.problems(),
    reachable: { now: now.sent.length, after_repair: (obstacle ? now : after).sent.length },
    forgotten: structure.lost.size,
    sent: { now: uuidsOf(now), after: uuidsOf(after) },
    obstacle,
    copy,
    stuck: causes.length > 0 && !causes.some(isHarmful) ? undefined : stuck,
    gone,
  };
}

/** The rejected request that the session ends on, unless a repair has since removed its cause. */
function rejectionIn({ chain }: Resumed): Node | undefined {
  for (const node of chain) {
    const { role, error, isSynthetic } = node;
    if (error === "" || (role === "assistant" && error === undefined && !isSynthetic)) break;
    if (error && LASTING_ERROR.test(error) && !PASSING_ERROR.test(error)) return node;
  }
  return undefined;
}

function uuidsOf({ sent }: Resumed): string[] {
  return sent.map(({ uuid }) => uuid);
}

/** A call or its result was out of reach, and the error says just that. */
function isFreedByLinks(rejectedFor: string | undefined, { lost }: Structure): boolean {
  const kinds = [...lost].flatMap(({ blocks }) => blocks.map(({ kind }) => kind));
  if (rejectedFor === "server_pair_split") return kinds.some((kind) => kind.startsWith("server"));
  return kinds.includes("call") && (rejectedFor === "unanswered_call" || rejectedFor === "orphan_result");
}

function lostBoundary({ live: [root] }: Resumed, { keepsMessages }: Case): Issue[] {
  if (!root?.isSummary || root.order === 0 || !keepsMessages) return [];
  const message =
    "the marker of this compaction is not in the file, so resume leaves out the recent messages that it kept";
  return [{ code: "stale_preserved", line: root.row.line, message, fix: "none" }];
}

/** The damaged lines that hide something which resume then loses. */
function harmfulLinesOf({ now, file, damage, skipped }: Case, { mended, lost }: Structure): Set<number> {
  if (lost.size === 0 || damage.length === 0) return new Set();
  const live = new Set(mended.live);
  const isBridged = (node: Node) =>
    !node.role && !node.compaction && now.chain.has(mended.graph.parentOf(node) as Node);
  const hidden = [...skipped].filter((node) => live.has(node));
  const harmful = hidden.filter((node) => !isBridged(node));
  const rows = harmful.length > 0 ? harmful : [...hidden, ...file.pointers.slice(-1)];
  const damaged = new Set(damage.map(({ line }) => line));
  return new Set(rows.flatMap(({ row: { line } }) => (damaged.has(line) ? line : [])));
}

/** Why the repair would leave the client with less than it has. */
function obstacleTo(
  { now, surgery }: Case,
  { isTraded }: Structure,
  after: Resumed,
  harmful: Flaw[],
): string | undefined {
  if (after.sent === now.sent) return undefined;
  const [lost] = isTraded ? [] : takenFrom(now, after, after.sent).filter((node) => !surgery.cut.has(node));
  if (lost) return `resume would no longer send the message on line ${lost.row.line}`;
  const left = harmful.filter(({ isUnfixed, code }) => isUnfixed && code !== "unanswered_call");
  const live = new Set(left.length > 0 ? now.live : []);
  const [refused] = left.some(({ node }) => live.has(node)) ? [] : left;
  return refused && `it would bring back line ${refused.node.row.line}, which the API refuses (${refused.code})`;
}
