import type { JsonObject, JsonValue } from "@ledger/findings";
import type { FieldEdit } from "@ledger/jsonl";
import { type Violation, validateSession } from "@ledger/ledger-schema";
import type { RepairClass } from "./defects.js";

/** The checked fields that a repair may write. Copying just these is several times faster than copying a record. */
function repairableFields(record: JsonObject): JsonObject {
  return {
    session_id: record.session_id,
    session_type: record.session_type,
    started_at: record.started_at,
    completed_at: record.completed_at,
    total_waves: record.total_waves,
    waves: record.waves,
    agent_summary: record.agent_summary,
    total_agents: record.total_agents,
    total_files_changed: record.total_files_changed,
    lease_acquired_at: record.lease_acquired_at,
    outcome: record.outcome,
    ended_at: record.ended_at,
    _backfill_source: record._backfill_source,
    _backfill_incomplete_fields: record._backfill_incomplete_fields,
  };
}

/** A record under repair: the edits to its text, and the new values of the fields that decide its validity. */
export class Draft {
  readonly fields: JsonObject;
  readonly edits: FieldEdit[] = [];
  readonly classes: RepairClass[] = [];
  /** Fields that now hold a placeholder. */
  readonly flags: string[] = [];
  /** Why a rule could not act, where the schema's own message would not say. */
  readonly obstacles: string[] = [];

  constructor(readonly original: JsonObject) {
    this.fields = repairableFields(original);
  }

  /** What would still be wrong after the edits, given what was wrong before. */
  violationsLeft(before: readonly Violation[]): Violation[] {
    const untouched = before.filter(({ field }) => !(field in this.fields));
    return [...validateSession(this.fields).violations, ...untouched];
  }

  /** The repaired record, as a new object. */
  toRecord(): JsonObject {
    const record = { ...this.original };
    for (const edit of this.edits) {
      const field = edit.path[0] as string;
      if (field in this.fields) record[field] = this.fields[field];
      else if (edit.op === "copy") record[field] = this.original[edit.from[0] as string];
      else if (edit.op === "set") record[field] = edit.value;
    }
    return record;
  }

  found(defect: RepairClass): void {
    if (!this.classes.includes(defect)) this.classes.push(defect);
  }

  /** Writes a field, and keeps what it held. */
  replace(field: string, value: JsonValue): void {
    this.write(field, value);
    this.keepRaw(field);
  }

  replaceWithPlaceholder(field: string, value: JsonValue): void {
    this.replace(field, value);
    this.flags.push(field);
  }

  /** Takes another field's original value, spelled as it was. */
  replaceFrom(field: string, source: string): void {
    this.fields[field] = this.original[source];
    this.edits.push({ op: "copy", path: [field], from: [source] });
    this.keepRaw(field);
  }

  write(field: string, value: JsonValue): void {
    if (field in this.fields) this.fields[field] = value;
    this.edits.push({ op: "set", path: [field], value });
  }

  keepRaw(field: string): void {
    if ((this.original[field] ?? null) === null) return;
    let edit = rawCopies.get(field);
    if (!edit) {
      edit = { op: "copy", path: [field.startsWith("_") ? `${field}_raw` : `_${field}_raw`], from: [field] };
      rawCopies.set(field, edit);
    }
    this.edits.push(edit);
  }
}

// The same few for every record.
const rawCopies = new Map<string, FieldEdit>();
