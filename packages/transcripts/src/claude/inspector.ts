import { excerpt } from "@ledger/findings";
import type { FileProblem, Row } from "@ledger/repair-engine";
import type { Code } from "../defects.js";
import type { Inspector, Issue, Outcome } from "../inspector.js";
import { type Examination, mendChain } from "./chain-rules.js";
import { CONTENT_RULES } from "./content-rules.js";
import { Graph } from "./graph.js";
import { severityIn } from "./healed.js";
import { type Node, nodeOf } from "./node.js";
import { Surgery } from "./surgery.js";

/** A rate limit or an outage passes by itself. These come back with every request. */
const LASTING_ERROR = /\b(?:400|413|422)\b|invalid_request|too (?:long|large)/i;

export class ClaudeInspector implements Inspector {
  readonly agent = "claude-code";
  sessionId: string | undefined;
  version: string | undefined;
  lastTimestamp: unknown;
  private readonly nodes: Node[] = [];

  visit(row: Row): void {
    const node = nodeOf(row, this.nodes.length);
    if (!node) return;
    this.nodes.push(node);
    const { sessionId, version, timestamp } = row.value;
    if (typeof sessionId === "string") this.sessionId = sessionId;
    if (typeof version === "string") this.version = version;
    this.lastTimestamp = timestamp;
  }

  /** The chain comes first: what a relink brings back must be fit to send too. */
  finish(optIn: readonly string[]): Outcome {
    const graph = new Graph(this.nodes);
    const surgery = new Surgery(graph);
    const issues = new Map<string, Issue>();
    const unfixed: FileProblem<Code>[] = [];
    const report: Examination["report"] = (code, { row }, message, { isSelfParent, isUnfixed } = {}) => {
      const severity = severityIn(this.version, isSelfParent ? "self_parent" : code);
      issues.set(`${row.start} ${message}`, { code, line: row.line, message, severity });
      if (isUnfixed) unfixed.push({ code, row, message });
    };
    const examination = { graph, surgery, report, gone: [] };

    const first = graph.walk();
    const liveBefore = graph.liveSet(first);
    const before = liveBefore.map(({ uuid }) => uuid);
    const now = graph.countMessages(first);
    const replied = first.nodes.findIndex(({ role, error }) => role === "assistant" && error === undefined);
    const rejection = first.nodes
      .slice(0, replied < 0 ? undefined : replied)
      .find(({ error }) => LASTING_ERROR.test(error ?? ""));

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
      reachable: { now, after_repair: restored },
      live: { before, dropped: surgery.dropped },
      stuck: rejection && { line: rejection.row.line, message: excerpt(rejection.error ?? "", 300) },
      gone: examination.gone,
    };
  }
}
