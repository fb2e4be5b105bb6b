import { excerpt, formatPath, isJsonObject, type JsonObject } from "@ledger/findings";
import { expected, validate } from "../generated/session.js";
import { CROSS_FIELD_RULES } from "./cross-field.js";

export interface Violation {
  /** Such as `waves[0].role`; empty for the record itself. */
  path: string;
  kind: "missing" | "invalid";
  message: string;
}

export interface Validation {
  ok: boolean;
  violations: readonly Violation[];
}

interface SchemaError {
  instancePath: string;
  params: { missingProperty?: string };
}

export interface GeneratedValidator {
  (value: unknown): boolean;
  errors?: SchemaError[] | null;
}

const VALID: Validation = Object.freeze({ ok: true, violations: Object.freeze([]) });

/** Every way in which `value` is not a session record: the version first, then what is missing, then the rest. */
export function validateSession(value: unknown): Validation {
  let violations = validate(value) ? undefined : describeErrors(validate.errors ?? [], value);
  if (isJsonObject(value)) {
    for (const rule of CROSS_FIELD_RULES) {
      if (!rule.isBroken(value)) continue;
      violations ??= [];
      violations.push(invalid(rule.path, rule.expected, value[rule.path]));
    }
  }
  return violations ? { ok: false, violations } : VALID;
}

function describeErrors(errors: SchemaError[], record: unknown): Violation[] {
  const violations: Violation[] = [];
  let previous: string | undefined;
  for (const { instancePath, params } of errors) {
    const pointer = params.missingProperty === undefined ? instancePath : `${instancePath}/${params.missingProperty}`;
    // One value can break several keywords.
    if (pointer === previous) continue;
    previous = pointer;
    const { steps, path, expectation } = placeOf(pointer);
    if (params.missingProperty !== undefined) {
      violations.push({ path, kind: "missing", message: `${path} is missing` });
      continue;
    }
    let value = record;
    for (const step of steps) value = (value as JsonObject)[step];
    violations[path === "schema_version" ? "unshift" : "push"](invalid(path, expectation, value));
  }
  return violations;
}

interface Place {
  steps: (string | number)[];
  path: string;
  expectation: string | undefined;
}

// A ledger repeats the same few faults thousands of times.
const places = new Map<string, Place>();

function placeOf(pointer: string): Place {
  let place = places.get(pointer);
  if (!place) {
    const steps = pointer
      .split("/")
      .slice(1)
      .map((step) => (/^\d/.test(step) ? Number(step) : step));
    const path = formatPath(steps);
    place = { steps, path, expectation: expected[path.replace(/\d+\]/g, "]")] };
    if (places.size < 1000) places.set(pointer, place);
  }
  return place;
}

function invalid(path: string, expectation: string | undefined, value: unknown): Violation {
  return { path, kind: "invalid", message: `${path || "the record"} must be ${expectation}, not ${show(value)}` };
}

function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(excerpt(value, 40));
  if (Array.isArray(value)) return "an array";
  return isJsonObject(value) ? "an object" : String(value);
}
