import { resolve } from "node:path";
import { provenFields } from "@ledger/census";
import { HarnError, isJsonObject, type JsonObject } from "@ledger/findings";
import {
  appendRows,
  applySplices,
  compactJson,
  type FieldEdit,
  MAX_LINE_BYTES,
  parseJson,
  patchJson,
  whyNotJson,
} from "@ledger/jsonl";
import { type SessionRecord, type Violation, validateSession } from "@ledger/ledger-schema";
import { type Context, findProjectRoot, requireInMetrics, rootForWriting, sessionLedgerPath } from "@ledger/project";
import { NORMALISERS } from "./normalise.js";

export interface EmitOptions extends Context {
  /** By default the project around `cwd`, or its main checkout. One that is given is used as it is. */
  repoRoot?: string;
  /** Append to this file instead of the project's ledger. */
  file?: string;
}

export type EmitResult =
  | { action: "appended"; path: string; session_id: string; schema_version: number }
  | { action: "rejected"; violations: readonly Violation[] };

const SCHEMA_VERSION = 2;

/** Validates one record, given as JSON text so that its values keep their spelling, and appends it to the ledger. */
export async function emitSession(json: string, options: EmitOptions): Promise<EmitResult> {
  const root = rootForWriting(options);
  const path = options.file === undefined ? sessionLedgerPath(root) : resolve(options.cwd, options.file);
  if (options.file === undefined) requireInMetrics(root, path);
  const given = parseJson(json);
  if (given === undefined)
    throw new HarnError("bad_argument", `the record is ${json.trim() ? whyNotJson(json) : "empty"}`);
  if (!isJsonObject(given)) return { action: "rejected", violations: validateSession(given).violations };

  let text = compactJson(json);
  let record: JsonObject = given;
  const edit = (edits: FieldEdit[]) => {
    text = applySplices(text, patchJson(text, edits).splices);
    record = JSON.parse(text);
  };
  for (const normalise of NORMALISERS) edit(normalise(record));
  const { ok, violations } = validateSession(record);
  if (!ok) return { action: "rejected", violations };

  // Another file need not be this project's ledger, so this project's files prove nothing about it.
  const checkout = options.repoRoot === undefined ? findProjectRoot(options) : root;
  const place = { ...options, ledgerRoot: root, checkout };
  const proven =
    path === sessionLedgerPath(root) ? await provenFields(record as SessionRecord & JsonObject, place) : undefined;
  const additions = Object.entries({ ...proven, schema_version: SCHEMA_VERSION });
  edit(
    additions.flatMap(([key, value]) => ((record[key] ?? null) === null ? [{ op: "set", path: [key], value }] : [])),
  );

  const line = Buffer.from(`${text}\n`);
  if (line.length - 1 > MAX_LINE_BYTES) throw new HarnError("bad_argument", "the record is longer than 64 MiB");
  appendRows(path, line);
  const { session_id, schema_version = SCHEMA_VERSION } = record as SessionRecord;
  return { action: "appended", path, session_id, schema_version };
}
