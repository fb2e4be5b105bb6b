import type { JsonObject } from "@ledger/findings";
import { bullet } from "./markdown.js";
import type { NoteModel } from "./note-model.js";
import {
  agentSummary,
  durationLine,
  effectivenessLine,
  issuesLine,
  measuredWaves,
  metric,
  type NoteBody,
  notesSection,
  plannedIssues,
  typeLine,
  waveBreakdown,
} from "./shared-parts.js";
import { cell, countOf, measured, numberOf, show, UNKNOWN_CELL } from "./values.js";

/** A record without totals: they are summed from its waves. */
export function renderV2(model: NoteModel): NoteBody {
  const { record } = model;
  const waves = measuredWaves(model);
  const filesChanged = measured(record, "files_changed");
  return {
    bullets: [
      typeLine(model, "Branch"),
      durationLine(model),
      bullet({
        Waves: show(waves?.length),
        Agents: show(sum(waves, "agents")),
        "Files changed": show(countOf(filesChanged) ?? filesChanged),
      }),
      effectivenessLine(model, { planned: plannedIssues(model), carryover: metric(model, "carryover") }),
      issuesLine(record, "Issues closed", "issues_closed", ""),
      issuesLine(record, "Issues created", "issues_created", ""),
    ],
    sections: [
      waveBreakdown(model, ["Agents", "Dispatch", "Duration", "done/partial/failed"], (wave) => [
        cell(countOf(wave.agents)),
        cell(wave.dispatch),
        numberOf(wave.duration_s) === undefined ? UNKNOWN_CELL : `${wave.duration_s}s`,
        [wave.agents_done, wave.agents_partial, wave.agents_failed].map(cell).join("/"),
      ]),
      agentSummary([
        ["complete", sum(waves, "agents_done")],
        ["partial", sum(waves, "agents_partial")],
        ["failed", sum(waves, "agents_failed")],
      ]),
      ...notesSection(model),
    ],
  };
}

// One unknown term makes the sum unknown, and a session with no waves on record has no sum at all.
function sum(waves: JsonObject[] | undefined, key: string): number | undefined {
  if (!waves?.length) return undefined;
  return numberOf(waves.reduce((total, wave) => total + (countOf(wave[key]) ?? Number.NaN), 0));
}
