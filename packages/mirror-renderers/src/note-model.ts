import { isJsonObject, type JsonObject, type JsonValue } from "@ledger/findings";
import { isRealSession, isText } from "@ledger/ledger-schema";

export type Shape = "v1" | "v2" | "v3";

/** A record that is known to render. Only `toNoteModel` makes one. */
export interface NoteModel {
  shape: Shape;
  record: JsonObject;
  sessionType: JsonValue;
  completedAt: JsonValue;
  /** A list for V1 and V2. For V3 a count, or null when the record has none. */
  waves: JsonValue[] | number | null;
}

export type NoteModelResult = { ok: true; model: NoteModel } | { ok: false; shape: Shape; error: string };

const V1_FIELDS = ["total_waves", "total_agents", "total_files_changed", "agent_summary"];
const ABSENT: JsonObject = Object.freeze({});

/** The one verdict of both the check and the mirror. Undefined for a record that is not meant to have a note. */
export function noteOf(record: JsonObject): NoteModelResult | undefined {
  return isRealSession(record) ? toNoteModel(record) : undefined;
}

/** The step of rendering that can fail. A check that passes here cannot fail in `formatNote`. */
export function toNoteModel(record: JsonObject): NoteModelResult {
  const completedAt = record.completed_at ?? record.ended_at ?? null;
  const sessionType = record.session_type ?? (isText(record.mode) ? record.mode : null);
  const waves = record.waves ?? numberOrNull(record.total_waves) ?? numberOrNull(record.waves_completed);
  const effectiveness = record.effectiveness ?? ABSENT;
  const shape = shapeOf(record, waves);

  const faults: string[] = [];
  const need = (field: string, value: JsonValue | undefined) => {
    if (value === undefined || value === null) faults.push(`${field} is missing`);
  };
  need("session_id", record.session_id);
  need("session_type", sessionType);
  need("started_at", record.started_at);
  need("completed_at", completedAt);
  if (shape === "v2") need("files_changed", record.files_changed);
  if (shape === "v1") {
    for (const field of V1_FIELDS) need(field, record[field]);
    if (!isJsonObject(record.agent_summary ?? ABSENT)) faults.push("agent_summary is not an object");
  }
  if (shape !== "v3" && !Array.isArray(waves)) faults.push("waves is not an array");
  if (!isJsonObject(effectiveness)) faults.push("effectiveness is not an object");

  if (faults.length > 0) {
    return { ok: false, shape, error: `cannot be rendered as a ${shape.toUpperCase()} note: ${faults.join("; ")}` };
  }
  return { ok: true, model: { shape, record, sessionType, completedAt, waves } as NoteModel };
}

function shapeOf(record: JsonObject, waves: JsonValue): Shape {
  if (waves === null || typeof waves === "number") return "v3";
  return record.total_agents === undefined && record.files_changed !== undefined ? "v2" : "v1";
}

function numberOrNull(value: JsonValue | undefined): number | null {
  return typeof value === "number" ? value : null;
}
