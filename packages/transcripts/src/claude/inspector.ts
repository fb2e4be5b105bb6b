import { excerpt } from "@ledger/findings";
import type { FileProblem, Row } from "@ledger/repair-engine";
import { defectBehind } from "../client-errors.js";
import type { Code } from "../defects.js";
import type { DamagedLine, Inspector, Issue, Outcome } from "../inspector.js";
import { type Examination, mendChain } from "./chain-rules.js";
import { CONTENT_RULES } from "./content-rules.js";
import { Graph, type Walk } from "./graph.js";
import { severityIn } from "./healed.js";
import { type Node, nodeOf } from "./node.js";
import { Surgery } from "./surgery.js";

/** These come back with every request. */
const LASTING_ERROR = /\b(?:400|413|422)\b(?![,.]\d)|invalid_request|too (?:long|large)/i;
/** These pass, or concern the account and not the session, whatever their status. */
const PASSING_ERROR = /rate.?limit|usage limit|overloaded|credit balance|API Error: (?:429|5\d\d)/i;

export class ClaudeInspector implements Inspector {
  readonly agent = "claude-code";
  sessionId: string | undefined;
  version: string | undefined;
  lastTimestamp: unknown;
  private readonly nodes: Node[] = [];

  visit(row: Row): void {
    const { sessionId, version, timestamp } = row.value;
    this.lastTimestamp = timestamp ?? this.lastTimestamp;
    const node = nodeOf(row, this.nodes.length);
    if (!node) return;
    this.nodes.push(node);
    if (typeof sessionId === "string") this.sessionId = sessionId;
    if (typeof version === "string") this.version = version;
  }

  /** The chain comes first: what a relink brings back must be fit to send too. */
  finish(optIn: readonly string[], damage: readonly DamagedLine[]): Outcome {
    const graph = new Graph(this.nodes);
    const surgery = new Surgery(graph);
    const issues = new Map<string, Issue>();
    const unfixed: FileProblem<Code>[] = [];
    const report: Examination["report"] = (code, { row }, message, { isSelfParent, isUnfixed } = {}) => {
      const healed = severityIn(this.version, isSelfParent ? "self_parent" : code);
      // Whatever its changelog says, this version did not cope.
      const severity = healed === "note" && defectBehind(rejection?.error ?? "") === code ? undefined : healed;
      issues.set(`${row.start} ${message}`, { code, line: row.line, message, severity });
      if (isUnfixed) unfixed.push({ code, row, message });
    };
    const examination = { graph, surgery, report, damage, gone: [] };

    const first = graph.walk();
    const liveBefore = graph.liveSet(first);
    const before = liveBefore.map(({ uuid }) => uuid);
    const now = graph.countMessages(damage.length === 0 ? first : walkAround(damage, this.nodes));
    const replied = first.nodes.findIndex(({ role, error }) => role === "assistant" && error === undefined);
    const rejection = first.nodes
      .slice(0, replied < 0 ? undefined : replied)
      .find(({ error = "" }) => LASTING_ERROR.test(error) && !PASSING_ERROR.test(error));

    const walk = mendChain(examination, first);
    const restored = graph.countMessages(walk);
    const live = issues.size === 0 ? liveBefore : graph.liveSet(walk);
    for (const rule of CONTENT_RULES) {
      const isWhole = surgery.dropped.size === 0;
      const left = isWhole ? live : live.filter(({ uuid }) => !surgery.dropped.has(uuid));
      rule({ ...examination, walk: isWhole ? walk : graph.walk(), live: left, rejection, optIn });
    }
    return {
      issues: [...issues.values()],
      problems: [...surgery.problems(), ...unfixed],
      reachable: {
        now,
        after_repair: restored > now && issues.size > 0 ? graph.countMessages(graph.walk()) : restored,
      },
      live: { before, dropped: surgery.dropped },
      stuck: rejection && { line: rejection.row.line, message: excerpt(rejection.error ?? "", 300) },
      gone: examination.gone,
    };
  }
}

/** The client skips a line that it cannot parse, with any records that harn recovers from it. */
function walkAround(damage: readonly DamagedLine[], nodes: Node[]): Walk {
  const skipped = new Set(damage.map(({ line }) => line));
  return new Graph(nodes.filter(({ row }) => !skipped.has(row.line))).walk();
}
