// The lines and sections that more than one shape has.

import { fieldsOf, type JsonObject } from "@ledger/findings";
import { AGENT_COUNTERS } from "@ledger/ledger-schema";
import { bullet, paragraphs, section, table } from "./markdown.js";
import type { NoteModel } from "./note-model.js";
import { cell, countOf, isPlaceholder, measured, NONE, numberOf, plain, show, UNKNOWN, type Value } from "./values.js";

export interface NoteBody {
  bullets: string[];
  sections: string[];
}

export function typeLine({ record, sessionType }: NoteModel, ...extras: ("Branch" | "Platform")[]): string {
  const pairs = extras.map((label) => {
    const field = label.toLowerCase();
    return [label, record[field] ? show(measured(record, field)) : undefined];
  });
  return bullet({ Type: show(sessionType), ...Object.fromEntries(pairs) });
}

export function durationLine({ record, completedAt }: NoteModel, knownMinutes?: number): string {
  const seconds = numberOf(measured(record, "duration_seconds"));
  const minutes = knownMinutes ?? (seconds === undefined ? undefined : Math.round(seconds / 60));
  const end = isPlaceholder(record, "completed_at") ? UNKNOWN : show(completedAt);
  const length = minutes === undefined ? UNKNOWN : `${minutes}m`;
  return bullet({ Duration: `${length} (${show(measured(record, "started_at"))} → ${end})` });
}

/** The first of these `effectiveness` members that was measured. */
export function metric({ record }: NoteModel, ...keys: string[]): Value {
  return keys
    .map((key) => measured(record, "effectiveness", key))
    .find((value) => value !== undefined && value !== null);
}

export function plannedIssues(model: NoteModel): Value {
  const own = measured(model.record, "planned_issues");
  // Real records have an empty list here beside a stated count, so a list is only the last resort.
  return (Array.isArray(own) ? undefined : own) ?? metric(model, "planned_issues") ?? own;
}

/** A list of issues counts as its length. */
export function effectivenessLine(model: NoteModel, counts: Record<string, Value>): string {
  const percent = numberOf(Math.round((numberOf(metric(model, "completion_rate")) ?? Number.NaN) * 100));
  const pairs = Object.entries(counts).map(([name, value]) => `${name}=${show(countOf(value) ?? value)}`);
  return bullet({ Effectiveness: [...pairs, `rate=${percent === undefined ? UNKNOWN : `${percent}%`}`].join(", ") });
}

export function issuesLine(record: JsonObject, label: string, field: string, prefix: "" | "#"): string {
  if (isPlaceholder(record, field)) return bullet({ [label]: UNKNOWN });
  const issues = record[field];
  if (!Array.isArray(issues)) return bullet({ [label]: show(issues, NONE) });
  const names = issues.map((issue) => (/^\d+$/.test(plain(issue)) ? `${prefix}${issue}` : show(issue)));
  return bullet({ [label]: names.join(", ") || NONE });
}

/** The waves as objects, or undefined when the list is a placeholder. */
export function measuredWaves({ record, waves }: NoteModel): JsonObject[] | undefined {
  return Array.isArray(waves) && !isPlaceholder(record, "waves") ? waves.map(fieldsOf) : undefined;
}

export function waveBreakdown(model: NoteModel, columns: string[], cellsOf: (wave: JsonObject) => string[]): string {
  const header = ["Wave", "Role", ...columns];
  const renumbered = isPlaceholder(model.record, "waves[].wave");
  const rows = measuredWaves(model)?.map((wave) => [
    renumbered ? UNKNOWN : cell(wave.wave),
    cell(wave.role),
    ...cellsOf(wave),
  ]);
  return section("Wave breakdown", table(header, rows ?? [header.map(() => UNKNOWN)]));
}

export function agentSummary(counters: [name: string, value: Value][]): string {
  const parts = counters.map(([name, value]) => `${name.charAt(0).toUpperCase()}${name.slice(1)}: ${show(value)}`);
  return section("Agent summary", `- ${parts.join(" · ")}`);
}

export function recordedAgentSummary({ record }: NoteModel): string {
  return agentSummary(AGENT_COUNTERS.map((name) => [name, measured(record, "agent_summary", name)]));
}

export function notesSection({ record }: NoteModel): string[] {
  const text = paragraphs(plain(record.notes ?? ""));
  return text === "" ? [] : [section("Notes", text)];
}

export function testsOf(record: JsonObject): string | undefined {
  const figure = (field: string) => numberOf(measured(record, field));
  const [before, after, added] = [figure("tests_total_pre"), figure("tests_total_post"), figure("tests_added")];
  if (before !== undefined && after !== undefined) return `${before} → ${after}`;
  return added === undefined ? undefined : `${added < 0 ? "" : "+"}${added}`;
}
