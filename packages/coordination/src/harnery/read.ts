// Harnery's own ledger, which harn reads and never writes.
import fs from "node:fs";
import { join } from "node:path";
import { fieldsOf, isJsonObject, itemsOf, type JsonObject } from "@ledger/findings";
import { controlFor, forEachLine, parseJson, readIfPresent, settledSize, withFile } from "@ledger/jsonl";
import { sha256 } from "../ids.js";
import type { Places } from "../places.js";
import { Projection } from "../projection.js";
import { Fault, faultIn, INTEGRITY_FAILURE, type Reading, type ReadOptions } from "../reading.js";
import { addNames, keyedSessionHash } from "./identity.js";
import { canonical, RowRules } from "./rows.js";

/** That of Harnery 0.34.1, whose ledgers harn was tested on, and those that are compatible with it. */
const TESTED_DIGEST = /^sha256:(?:682272a3|f60e0f57|f5e286dc|3fe27372|8faa9b79)/;

type Control = [state: Reading["state"], reason: string];

export async function readHarneryLedger(places: Places, options: ReadOptions): Promise<Reading> {
  const path = join(places.harnery, "active.ndjson");
  const manifest = (name: string) => {
    const text = readIfPresent(join(places.harnery, name));
    return text === undefined ? undefined : (parseJson(text) ?? null);
  };
  const [genesis, activation] = [fieldsOf(manifest("genesis.json")), manifest("activation.json")];
  const digest = fieldsOf(fieldsOf(genesis.event).contract).schema_digest;
  const schema = typeof digest === "string" ? { digest, tested: TESTED_DIGEST.test(digest) } : null;
  const projection = new Projection();
  const rules = new RowRules(schema?.tested ? schema.digest : undefined);
  const result = (
    [state, reason]: Control | [Reading["state"], null],
    diagnostic: Reading["diagnostic"] = null,
  ): Reading => ({
    ...{ places, authority: "harnery", path, state, diagnostic, projection, events: rules.seen.size, schema },
    // What looks like damage under rules that may have changed is not known to be any.
    reason: state === "invalid" && schema?.tested === false ? "epoch_schema_unknown" : reason,
    sessionHash: keyedSessionHash(places, genesis),
    extras: state === "active" ? { genesis, activation, candidate_manifest_digest: digestOf(genesis) } : {},
  });
  if (!schema && Number(genesis.manifest_version) > 1) return result(["invalid", "epoch_schema_unknown"]);
  if (!schema || (activation !== undefined && !isJsonObject(activation)))
    return result(["invalid", "control_manifest_unreadable"]);
  if (itemsOf(fieldsOf(manifest("catalog.json")).segments).length > 0)
    return result(["invalid", "segments_unsupported"]);

  let contradiction: Fault | undefined;
  const diagnostic = await faultIn(async () => {
    if (!fs.existsSync(path)) return;
    await withFile(path, async (file) => {
      const size = await settledSize(file);
      const visit = (text: string | null, line: number, start: number, end: number) => {
        if (end === size) throw new Fault("partial_final_frame", start, line, "the file ends in the middle of a row");
        const verdict = rules.judge(line === 1 && start > 0 ? null : text);
        if (verdict === "repeat") return;
        if (Array.isArray(verdict)) throw new Fault(verdict[0], line === 1 ? 0 : start, line, verdict[1]);
        const code = projection.apply(verdict);
        if (code) contradiction ??= new Fault(code, start, line, "the row contradicts those before it");
        options.onEvent?.(verdict);
      };
      await forEachLine(file, size, visit, controlFor("read", options));
    });
  });
  addNames(places, projection);
  if (diagnostic) return result(["invalid", INTEGRITY_FAILURE], diagnostic);
  const control = controlFault(genesis, activation, rules.seen);
  if (control) return result(control);
  return contradiction ? result(["invalid", "projection_unsafe"], contradiction.diagnostic) : result(["active", null]);
}

function digestOf(value: unknown): string {
  return `sha256:${sha256(canonical(value ?? null))}`;
}

function controlFault(
  genesis: JsonObject,
  activation: JsonObject | undefined,
  rows: Map<string, string>,
): Control | undefined {
  const inLedger = (name: string, { event }: JsonObject): Control | undefined => {
    const stored = rows.get(String(fieldsOf(event).event_id));
    if (stored === undefined) return ["repairable", `${name}_event_missing`];
    return `sha256:${stored}` === digestOf(event) ? undefined : ["invalid", `${name}_event_mismatch`];
  };
  const { genesis_profile_digest: profileDigest, genesis_id: id } = fieldsOf(fieldsOf(genesis.event).payload);
  if (profileDigest !== digestOf(genesis.profile)) return ["invalid", "genesis_profile_digest_mismatch"];
  if (!activation) return inLedger("genesis", genesis) ?? ["candidate", "not_activated"];
  if (activation.candidate_manifest_digest !== digestOf(genesis) || activation.genesis_id !== id)
    return ["invalid", "activation_candidate_digest_mismatch"];
  return inLedger("genesis", genesis) ?? inLedger("activation", activation);
}
