import type { JsonObject, JsonValue } from "@ledger/findings";
import type { FieldEdit } from "@ledger/jsonl";
import type { RepairClass } from "./defects.js";

/** A record under repair: its new value, and the edits that give its text the same value. */
export class Draft {
  readonly record: JsonObject;
  readonly edits: FieldEdit[] = [];
  readonly classes: RepairClass[] = [];
  /** Fields that now hold a placeholder. */
  readonly flags: string[] = [];
  /** Why a rule could not act, where the schema's own message would not say. */
  readonly obstacles: string[] = [];

  constructor(readonly original: JsonObject) {
    this.record = { ...original };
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
    this.copy(field, source);
    this.keepRaw(field);
  }

  write(field: string, value: JsonValue): void {
    this.record[field] = value;
    this.edits.push({ op: "set", path: [field], value });
  }

  keepRaw(field: string): void {
    if ((this.original[field] ?? null) !== null) this.copy(`_${field}_raw`, field);
  }

  private copy(field: string, source: string): void {
    this.record[field] = this.original[source];
    this.edits.push({ op: "copy", path: [field], from: [source] });
  }
}
