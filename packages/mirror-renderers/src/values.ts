import { fieldsOf, type JsonObject, type JsonValue } from "@ledger/findings";
import { placeholderFields } from "@ledger/ledger-schema";
import { inline } from "./markdown.js";

export type Value = JsonValue | undefined;

export const UNKNOWN = "n/a";

/** Any value as plain text; never `undefined` or `[object Object]`. */
export function plain(value: JsonValue): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

export function show(value: Value, placeholder = UNKNOWN): string {
  const isUnknown = value === undefined || value === null || value === "" || value === Infinity || value === -Infinity;
  if (isUnknown) return placeholder;
  return typeof value === "number" ? String(value) : inline(plain(value));
}

export function numberOf(value: Value): number | undefined {
  return Number.isFinite(value) ? (value as number) : undefined;
}

/** A number, or the length of a list that stands for one. */
export function countOf(value: Value): number | undefined {
  return Array.isArray(value) ? value.length : numberOf(value);
}

/** The record's value at `path`, unless that or a field above it is flagged as a placeholder. */
export function measured(record: JsonObject, ...path: string[]): Value {
  let value: Value = record;
  for (const key of path) value = fieldsOf(value)[key];
  return path.some((_, depth) => isPlaceholder(record, path.slice(0, depth + 1).join("."))) ? undefined : value;
}

export function isPlaceholder(record: JsonObject, field: string): boolean {
  return placeholderFields(record).includes(field);
}
