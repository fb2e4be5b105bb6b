// Harnery's rules for its rows. They have no checksums, so an edit that keeps to the rules cannot be seen.
import { fieldsOf } from "@ledger/findings";
import { parseJson } from "@ledger/jsonl";
import { isHarneryRow, payloadTests } from "../../generated/validators.js";
import { sha256 } from "../ids.js";
import type { HarneryRow } from "../zod.js";

const MAX_ROW_BYTES = 16 * 1024;

export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (typeof value !== "object" || value === null)
    return JSON.stringify(typeof value === "string" ? value.normalize("NFC") : value);
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([key, member]) => `${canonical(key)}:${canonical(member)}`).join(",")}}`;
}

type Breach = [code: string, message: string];

export class RowRules {
  /** The hash of each row, by event id. */
  readonly seen = new Map<string, string>();
  private readonly sequences = new Map<string, number>();
  private readonly clocks = new Map<string, HarneryRow["time"]>();
  private readonly attestations = new Set<unknown>();

  /** `digest` is the epoch's; undefined where its rows may mix several. */
  constructor(private readonly digest: string | undefined) {}

  judge(text: string | null): HarneryRow | Breach | "repeat" {
    const row = text === null ? undefined : parseJson(text);
    if (text === null || row === undefined) return ["malformed_json", "the line is not JSON"];
    const major = fieldsOf(fieldsOf(row).contract).major;
    if (major !== undefined && major !== 3) return ["unsupported_major", "the row is not of version 3"];
    if (
      !isHarneryRow(row) ||
      payloadTests.get(row.event_type)?.(row.payload) === false ||
      Buffer.byteLength(text) > MAX_ROW_BYTES
    )
      return ["invalid_contract", "the row breaks the schema"];
    if (canonical(row) !== text) return ["noncanonical_frame", "the row is not in canonical form"];
    const hash = sha256(text);
    if (this.seen.get(row.event_id) === hash) return "repeat";
    const breach = this.breach(row);
    if (!breach) this.seen.set(row.event_id, hash);
    return breach ?? row;
  }

  private breach(row: HarneryRow): Breach | undefined {
    const { event_type: type, producer, time, contract } = row;
    const isFirst = this.seen.size === 0;
    if (this.seen.has(row.event_id)) return ["conflicting_event_id", "its id is that of another row"];
    if (isFirst && type !== "ledger.genesis") return ["genesis_not_first", "the first row is not the genesis"];
    if (!isFirst && type === "ledger.genesis") return ["multiple_genesis", "there is a second genesis"];
    if (isFirst && (row.payload.generated_schema_digest ?? contract.schema_digest) !== contract.schema_digest)
      return ["genesis_digest_mismatch", "the genesis does not name its own schema"];
    if (contract.schema_digest !== (this.digest ?? contract.schema_digest))
      return ["unexpected_schema_digest", "the row's schema is not the epoch's"];
    if (!row.links.caused_by.every((id) => this.seen.has(id)))
      return ["causal_parent_missing", "it follows from a row that is not there"];

    const stream = `${producer.producer_id} ${producer.boot_id}`;
    if (producer.sequence !== (this.sequences.get(stream) ?? 0) + 1)
      return ["producer_sequence_gap", "a row of its producer is missing before it"];
    this.sequences.set(stream, producer.sequence);
    if (type === "session.started" || type === "session.attestation_changed")
      this.attestations.add(row.attestation_id).add(fieldsOf(row.payload.runtime_attestation).attestation_id);
    if (row.attestation_id !== undefined && !this.attestations.has(row.attestation_id))
      return ["unresolved_attestation", "no session introduced its attestation"];

    const before = this.clocks.get(time.clock_id);
    this.clocks.set(time.clock_id, { ...time, monotonic_ns: time.monotonic_ns ?? before?.monotonic_ns });
    if (before && time.observed_at < before.observed_at && time.skew !== "regressed")
      return ["wall_clock_regression_unmarked", "its time is earlier than that of the row before"];
    if (before?.monotonic_ns && time.monotonic_ns && BigInt(time.monotonic_ns) < BigInt(before.monotonic_ns))
      return ["monotonic_clock_regression", "its monotonic clock runs backwards"];
    return undefined;
  }
}
