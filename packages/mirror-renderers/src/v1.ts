import type { JsonObject } from "@ledger/findings";
import { isText } from "@ledger/ledger-schema";
import { bullet } from "./markdown.js";
import type { NoteModel } from "./note-model.js";
import {
  durationLine,
  effectivenessLine,
  issuesLine,
  metric,
  type NoteBody,
  notesSection,
  recordedAgentSummary,
  testsOf,
  typeLine,
  waveBreakdown,
} from "./shared-parts.js";
import { cell, countOf, firstCount, measured, show, UNKNOWN_CELL } from "./values.js";

/** The canonical record: totals, an agent summary and a list of waves. */
export function renderV1(model: NoteModel): NoteBody {
  const total = (field: string) => show(measured(model.record, field));
  // A repair gives every record this shape. What its note showed before must not drop out of the vault.
  const isRepaired = isText(model.record._repair_source);
  return {
    bullets: [
      isRepaired ? typeLine(model, "Branch", "Platform") : typeLine(model, "Platform"),
      durationLine(model),
      bullet({
        Waves: total("total_waves"),
        Agents: total("total_agents"),
        "Files changed": total("total_files_changed"),
      }),
      effectivenessLine(model, {
        planned: metric(model, "planned_issues"),
        completed: metric(model, "completed", "completed_issues"),
        carryover: metric(model, "carryover"),
        emergent: metric(model, "emergent", "unplanned_finds"),
      }),
      ...(isRepaired ? linesOfOtherShapes(model.record) : []),
    ],
    sections: [
      waveBreakdown(model, ["Agents", "Files", "Quality"], (wave) => [
        agentsCell(wave),
        cell(firstCount(wave, "files_changed", "files")),
        cell(wave.quality ?? wave.quality_check ?? wave.status ?? wave.result ?? wave.outcome),
      ]),
      recordedAgentSummary(model),
      ...(isRepaired ? notesSection(model) : []),
    ],
  };
}

const ISSUE_LISTS = {
  "Issues closed": "issues_closed",
  "Issues created": "issues_created",
  "Follow-ups filed": "follow_ups_filed",
};

function linesOfOtherShapes(record: JsonObject): string[] {
  const counts = { Commits: countOf(measured(record, "commits"))?.toString(), Tests: testsOf(record) };
  const lists = Object.entries(ISSUE_LISTS).filter(([, field]) => countOf(record[field]));
  return [
    ...(counts.Commits || counts.Tests ? [bullet(counts)] : []),
    ...lists.map(([label, field]) => issuesLine(record, label, field, "#")),
  ];
}

const RAN = ["agent_count", "agents", "agents_dispatched", "dispatched", "agent_count_started", "agents_started"];

function agentsCell(wave: JsonObject): string {
  const ran = firstCount(wave, ...RAN);
  if (ran !== undefined) return String(ran);
  const completed = firstCount(wave, "agent_count_completed", "agents_completed");
  if (completed !== undefined) return `${completed} completed`;
  const planned = firstCount(wave, "agent_count_planned", "agents_planned");
  return planned === undefined ? UNKNOWN_CELL : `${planned} planned`;
}
