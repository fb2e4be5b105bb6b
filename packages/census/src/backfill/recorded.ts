import { HarnError, type JsonObject } from "@ledger/findings";
import { isText, isUuid, looksLikeSession } from "@ledger/ledger-schema";
import { isAbsent } from "@ledger/project";
import type { Events } from "../history/events.js";
import { readLog } from "../history/log-file.js";
import { timeOf } from "../history/time.js";
import type { Trace } from "../history/trace.js";

/** Which sessions the ledger already has a row for. */
export class Recorded {
  readonly ids = new Set<string>();
  private readonly uuids = new Set<string>();
  /** The times of rows that have only a label to be known by. */
  private readonly spansByLabel = new Map<string, { from: number; to: number }[]>();
  /** The UUIDs and labels in lines that cannot be read, any of which may have been a session's row. */
  private inDamage = new Set<string>();

  static async read(path: string, signal?: AbortSignal): Promise<Recorded> {
    const recorded = new Recorded();
    if (isAbsent(path)) return recorded;
    const log = await readLog(path, (record) => recorded.add(record), { signal, isRecord: looksLikeSession });
    if (log.isUnread)
      throw new HarnError("io_error", `cannot tell what ${path} holds: it is saved as UTF-16, or is not text`);
    recorded.inDamage = log.idsInDamage;
    return recorded;
  }

  add(record: JsonObject): void {
    const id = record.session_id;
    if (isText(id)) this.ids.add(id);
    const uuids = [record.raw_session_id, id].filter(isUuid);
    for (const uuid of uuids) this.uuids.add(uuid.toLowerCase());
    if (uuids.length > 0) return;
    const span = { from: timeOf(record.started_at), to: timeOf(record.completed_at ?? record.ended_at) };
    for (const label of [id, record.semantic_session_id].filter(isText))
      this.spansByLabel.set(label, [...(this.spansByLabel.get(label) ?? []), span]);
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
