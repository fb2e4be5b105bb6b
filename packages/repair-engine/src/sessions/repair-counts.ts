import { isJsonObject } from "@ledger/findings";
import { AGENT_COUNTERS, isCount } from "@ledger/ledger-schema";
import type { Draft } from "./draft.js";

export function repairWaves(draft: Draft): void {
  const { waves } = draft.original;
  if (!Array.isArray(waves)) {
    draft.found(isCount(waves) ? "waves_number" : (waves ?? null) === null ? "waves_absent" : "waves_not_array");
    draft.replaceWithPlaceholder("waves", []);
    return;
  }
  if (!waves.every(isJsonObject) || waves.every(({ wave }) => isCount(wave) && wave >= 1)) return;
  draft.found("wave_index_invalid");
  draft.fields.waves = waves.map((wave, index) => ({ ...wave, wave: index + 1 }));
  waves.forEach(({ wave }, index) => {
    if (wave !== index + 1) draft.edits.push({ op: "set", path: ["waves", index, "wave"], value: index + 1 });
  });
  draft.keepRaw("waves");
  draft.flags.push("waves[].wave");
}

export function repairTotalWaves(draft: Draft): void {
  const { waves, total_waves: total } = draft.original;
  if (isCount(total)) return;
  draft.found("total_waves_missing");
  if (isCount(waves)) draft.replaceFrom("total_waves", "waves");
  else draft.replaceWithPlaceholder("total_waves", Array.isArray(waves) ? waves.length : 0);
}

export function repairAgentSummary(draft: Draft): void {
  const summary = draft.original.agent_summary;
  if (!isJsonObject(summary)) {
    draft.found("agent_summary_absent");
    draft.replaceWithPlaceholder("agent_summary", { complete: 0, partial: 0, failed: 0, spiral: 0 });
    return;
  }
  const missing = AGENT_COUNTERS.filter((counter) => !isCount(summary[counter]));
  if (missing.length === 0) return;
  draft.found(missing[0] === "spiral" ? "agent_summary_spiral_missing" : "agent_summary_field_missing");
  const completed = { ...summary };
  for (const counter of missing) {
    completed[counter] = 0;
    draft.edits.push({ op: "set", path: ["agent_summary", counter], value: 0 });
    draft.flags.push(`agent_summary.${counter}`);
  }
  draft.fields.agent_summary = completed;
  draft.keepRaw("agent_summary");
}

export function repairTotalAgents(draft: Draft): void {
  const { total_agents: total, agents_total: olderTotal, agent_summary: summary } = draft.original;
  if (isCount(total)) return;
  draft.found("total_agents_missing");
  const counters = isJsonObject(summary) ? AGENT_COUNTERS.map((counter) => summary[counter]).filter(isCount) : [];
  const sum = counters.reduce((a, b) => a + b, 0);
  if (sum === 0 && isCount(olderTotal)) {
    draft.replaceFrom("total_agents", "agents_total");
    return;
  }
  draft.replaceWithPlaceholder("total_agents", sum);
  if (isCount(olderTotal) && olderTotal !== sum) {
    draft.found("total_agents_conflict");
    draft.write("_total_agents_conflict", true);
  }
}

export function repairTotalFilesChanged(draft: Draft): void {
  if (isCount(draft.original.total_files_changed)) return;
  draft.found("total_files_changed_missing");
  if (isCount(draft.original.files_changed)) draft.replaceFrom("total_files_changed", "files_changed");
  else draft.replaceWithPlaceholder("total_files_changed", 0);
}

export function repairOutcome(draft: Draft): void {
  if (typeof draft.original.outcome !== "string") return;
  draft.found("outcome_string");
  draft.replaceWithPlaceholder("outcome", null);
}
