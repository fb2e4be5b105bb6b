// A note's Markdown: the layout of each shape, then the lines and sections that they are made of.
import { fieldsOf, type JsonObject } from "@ledger/findings";
import { AGENT_COUNTERS, isText } from "@ledger/ledger-schema";
import { frontMatter } from "./front-matter.js";
import { bullet, paragraphs, section, table } from "./markdown.js";
import type { NoteModel } from "./note-model.js";
import { countOf, isPlaceholder, measured, numberOf, plain, show, UNKNOWN, type Value } from "./values.js";

export interface NoteOptions {
  /** The note's `source-repo`. */
  namespace: string;
  /** Added to the note's `id`, when another session has the same slug. */
  idSuffix?: string;
}

interface NoteBody {
  bullets: string[];
  sections: string[];
}

const RENDERERS = { v1: renderV1, v2: renderV2, v3: renderV3 };
const UNKNOWN_CELL = "?";
const NONE = "—";

const ISSUE_LISTS = {
  "Issues closed": "issues_closed",
  "Issues created": "issues_created",
  "Follow-ups filed": "follow_ups_filed",
};

/** The note's Markdown. This step cannot fail, whatever the record holds. */
export function formatNote(model: NoteModel, { namespace, idSuffix = "" }: NoteOptions): string {
  const { bullets, sections } = RENDERERS[model.shape](model);
  const heading = `# Session ${show(model.record.session_id)}`;
  return `${[frontMatter(model, namespace, idSuffix), heading, bullets.join("\n"), ...sections].join("\n\n")}\n`;
}

/** The canonical record: totals, an agent summary and a list of waves. */
function renderV1(model: NoteModel): NoteBody {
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

/** A record without totals: they are summed from its waves. */
function renderV2(model: NoteModel): NoteBody {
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

/** A record that counts its waves instead of listing them. */
function renderV3(model: NoteModel): NoteBody {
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
      ...Object.entries(ISSUE_LISTS).map(([label, field]) => issuesLine(record, label, field, "#")),
    ],
    sections: [recordedAgentSummary(model), ...notesSection(model)],
  };
}

function typeLine({ record, sessionType }: NoteModel, ...extras: ("Branch" | "Platform")[]): string {
  const pairs = extras.map((label) => {
    const field = label.toLowerCase();
    return [label, record[field] ? show(measured(record, field)) : undefined];
  });
  return bullet({ Type: show(sessionType), ...Object.fromEntries(pairs) });
}

function durationLine({ record, completedAt }: NoteModel, knownMinutes?: number): string {
  const seconds = numberOf(measured(record, "duration_seconds"));
  const minutes = knownMinutes ?? (seconds === undefined ? undefined : Math.round(seconds / 60));
  const end = isPlaceholder(record, "completed_at") ? UNKNOWN : show(completedAt);
  const length = minutes === undefined ? UNKNOWN : `${minutes}m`;
  return bullet({ Duration: `${length} (${show(measured(record, "started_at"))} → ${end})` });
}

/** The first of these `effectiveness` members that was measured. */
function metric({ record }: NoteModel, ...keys: string[]): Value {
  return keys
    .map((key) => measured(record, "effectiveness", key))
    .find((value) => value !== undefined && value !== null);
}

function plannedIssues(model: NoteModel): Value {
  const own = measured(model.record, "planned_issues");
  // Real records have an empty list here beside a stated count, so a list is only the last resort.
  return (Array.isArray(own) ? undefined : own) ?? metric(model, "planned_issues") ?? own;
}

/** A list of issues counts as its length. */
function effectivenessLine(model: NoteModel, counts: Record<string, Value>): string {
  const percent = numberOf(Math.round((numberOf(metric(model, "completion_rate")) ?? Number.NaN) * 100));
  const pairs = Object.entries(counts).map(([name, value]) => `${name}=${show(countOf(value) ?? value)}`);
  return bullet({ Effectiveness: [...pairs, `rate=${percent === undefined ? UNKNOWN : `${percent}%`}`].join(", ") });
}

function issuesLine(record: JsonObject, label: string, field: string, prefix: "" | "#"): string {
  if (isPlaceholder(record, field)) return bullet({ [label]: UNKNOWN });
  const issues = record[field];
  if (!Array.isArray(issues)) return bullet({ [label]: show(issues, NONE) });
  const names = issues.map((issue) => (/^\d+$/.test(plain(issue)) ? `${prefix}${issue}` : show(issue)));
  return bullet({ [label]: names.join(", ") || NONE });
}

/** The waves as objects, or undefined when the list is a placeholder. */
function measuredWaves({ record, waves }: NoteModel): JsonObject[] | undefined {
  return Array.isArray(waves) && !isPlaceholder(record, "waves") ? waves.map(fieldsOf) : undefined;
}

function waveBreakdown(model: NoteModel, columns: string[], cellsOf: (wave: JsonObject) => string[]): string {
  const header = ["Wave", "Role", ...columns];
  const renumbered = isPlaceholder(model.record, "waves[].wave");
  const rows = measuredWaves(model)?.map((wave) => [
    renumbered ? UNKNOWN : cell(wave.wave),
    cell(wave.role),
    ...cellsOf(wave),
  ]);
  return section("Wave breakdown", table(header, rows ?? [header.map(() => UNKNOWN)]));
}

function agentSummary(counters: [name: string, value: Value][]): string {
  const parts = counters.map(([name, value]) => `${name.charAt(0).toUpperCase()}${name.slice(1)}: ${show(value)}`);
  return section("Agent summary", `- ${parts.join(" · ")}`);
}

function recordedAgentSummary({ record }: NoteModel): string {
  return agentSummary(AGENT_COUNTERS.map((name) => [name, measured(record, "agent_summary", name)]));
}

function notesSection({ record }: NoteModel): string[] {
  const text = paragraphs(plain(record.notes ?? ""));
  return text === "" ? [] : [section("Notes", text)];
}

function testsOf(record: JsonObject): string | undefined {
  const figure = (field: string) => numberOf(measured(record, field));
  const [before, after, added] = [figure("tests_total_pre"), figure("tests_total_post"), figure("tests_added")];
  if (before !== undefined && after !== undefined) return `${before} → ${after}`;
  return added === undefined ? undefined : `${added < 0 ? "" : "+"}${added}`;
}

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

function cell(value: Value): string {
  return show(value, UNKNOWN_CELL);
}

function firstCount(fields: JsonObject, ...keys: string[]): number | undefined {
  return keys.map((key) => countOf(fields[key])).find((count) => count !== undefined);
}

// One unknown term makes the sum unknown, and a session with no waves on record has no sum at all.
function sum(waves: JsonObject[] | undefined, key: string): number | undefined {
  if (!waves?.length) return undefined;
  return numberOf(waves.reduce((total, wave) => total + (countOf(wave[key]) ?? Number.NaN), 0));
}
