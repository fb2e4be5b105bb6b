import { HarnError, type JsonObject } from "@ledger/findings";
import { type RowVisitor, readSpan, scanRows, withFile } from "@ledger/jsonl";
import { isText, isUuid, looksLikeSession } from "@ledger/ledger-schema";
import { isAbsent } from "@ledger/project";
import type { Events } from "../history/events.js";
import { timeOf } from "../history/time.js";
import type { Trace } from "../history/trace.js";

/** Which sessions the ledger already has a row for. */
export class Recorded {
  readonly ids = new Set<string>();
  private readonly uuids = new Set<string>();
  /** The times of rows that have only a label to be known by. */
  private readonly spansByLabel = new Map<string, { from: number; to: number }[]>();
  /** The UUIDs and labels in lines that cannot be read, any of which may have been a session's row. */
  private readonly inDamage = new Set<string>();

  static async read(path: string, signal?: AbortSignal): Promise<Recorded> {
    const recorded = new Recorded();
    if (isAbsent(path)) return recorded;
    await withFile(path, (file) => {
      const visitor: RowVisitor = {
        row: ({ value }) => recorded.add(value),
        damage({ records, fragments, cause, advice, message }) {
          if (advice === "convert") throw new HarnError("io_error", `cannot tell what ${path} holds: ${message}`);
          for (const { value } of records) recorded.add(value);
          for (const { start, end } of fragments) {
            const text = readSpan(file, {
              start,
              end: cause === "line_too_long" ? Math.min(end, start + 65_536) : end,
            });
            for (const [, id] of text.toString().matchAll(/session_id":\s*"([^"]+)"/g))
              recorded.inDamage.add(id as string);
          }
        },
      };
      return scanRows(file, visitor, { signal, isRecord: looksLikeSession });
    });
    return recorded;
  }

  add(record: JsonObject): void {
    const id = record.session_id;
    if (isText(id)) this.ids.add(id);
    const uuids = [record.raw_session_id, id].filter(isUuid);
    for (const uuid of uuids) this.uuids.add(uuid.toLowerCase());
    if (uuids.length > 0 || !isText(id)) return;
    const span = { from: timeOf(record.started_at), to: timeOf(record.completed_at ?? record.ended_at) };
    this.spansByLabel.set(id, [...(this.spansByLabel.get(id) ?? []), span]);
  }

  has(trace: Trace, events: Events): boolean {
    if (this.uuids.has(trace.uuid.toLowerCase())) return true;
    // Where sessions share a label, its row is that of any whose time it does not clearly miss.
    const misses = ({ from, to }: { from: number; to: number }) =>
      to < trace.firstOwnEvent || from > trace.lastOwnEvent;
    return trace.labels.some((label) =>
      this.spansByLabel.get(label)?.some((span) => events.tracesLabelled(label).length === 1 || !misses(span)),
    );
  }

  isNamedInDamage({ uuid, labels }: Trace): boolean {
    return [uuid, ...labels].some((name) => this.inDamage.has(name));
  }
}
