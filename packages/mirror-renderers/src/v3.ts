import { bullet } from "./markdown.js";
import type { NoteModel } from "./note-model.js";
import {
  durationLine,
  effectivenessLine,
  issuesLine,
  metric,
  type NoteBody,
  notesSection,
  plannedIssues,
  recordedAgentSummary,
  testsOf,
  typeLine,
} from "./shared-parts.js";
import { countOf, isPlaceholder, measured, NONE, numberOf, show } from "./values.js";

/** A record that counts its waves instead of listing them. */
export function renderV3(model: NoteModel): NoteBody {
  const { record } = model;
  const wavesField = typeof record.waves === "number" ? "waves" : "total_waves";
  return {
    bullets: [
      typeLine(model, "Branch", "Platform"),
      durationLine(model, numberOf(measured(record, "duration_minutes"))),
      bullet({
        Waves: show(isPlaceholder(record, wavesField) ? undefined : model.waves),
        Agents: show(numberOf(measured(record, "agents_dispatched"))),
        Commits: show(countOf(measured(record, "commits"))),
      }),
      effectivenessLine(model, {
        planned: plannedIssues(model),
        completed: metric(model, "completed_issues", "completed"),
        carryover: metric(model, "carryover"),
        emergent: metric(model, "unplanned_finds", "emergent"),
      }),
      bullet({ Tests: testsOf(record) ?? NONE }),
      issuesLine(record, "Issues closed", "issues_closed", "#"),
      issuesLine(record, "Issues created", "issues_created", "#"),
      issuesLine(record, "Follow-ups filed", "follow_ups_filed", "#"),
    ],
    sections: [recordedAgentSummary(model), ...notesSection(model)],
  };
}
