import { excerpt, fieldsOf, type JsonObject, stringOf } from "@ledger/findings";
import type { Row, RowRef } from "@ledger/repair-engine";
import { compareVersions } from "../compare-versions.js";
import { digestOfText } from "../digest.js";
import { halfCharactersIn, replacementsAt } from "../half-characters.js";
import type { Circumstances, Inspector, Issue, Outcome } from "../inspector.js";
import { textOf } from "../messages/tools.js";
import { compactionOf, type Entry, historyOf, itemOf, messagesIn, type Turn } from "./history.js";
import { callIssues, lostMessages, repeatedItems, type Shown } from "./rules.js";

const WANTS_HEADER_FIRST_SINCE = "0.145.0";
const HALVED = "its text holds half of a Unicode character, so Codex leaves it out";
const SHOWN: Record<string, Shown["kind"]> = {
  user_message: "prompt",
  UserMessage: "prompt",
  agent_message: "reply",
  AgentMessage: "reply",
};

export class CodexInspector implements Inspector {
  sessionId: string | undefined;
  version: string | undefined;
  lastTimestamp: unknown;
  private readonly entries: Entry[] = [];
  /** Codex cannot parse an item that holds half a character. */
  private readonly halves = new Map<Entry, number[]>();
  /** Since the last compaction. */
  private shown: Shown[] = [];
  private readonly issues: Issue[] = [];
  private turn: Turn = { isComplete: false };
  private header: RowRef | undefined;
  private last: RowRef | undefined;
  private isPaginated = false;
  private ordinal = Number.NEGATIVE_INFINITY;
  /** It builds on another file, or turns were taken back, so its own items are not the count. */
  private isPartial = false;

  visit({ line, start, text, value }: Row): void {
    const row = { line, start };
    const payload = fieldsOf(value.payload);
    if (!this.last) this.readHeader(row, value, payload);
    this.last = row;
    this.lastTimestamp = value.timestamp;
    if (this.isPaginated) this.checkOrdinal(line, value.ordinal);
    if (value.type === "event_msg") this.readEvent(row, payload);
    else if (value.type === "compacted") {
      this.entries.push(compactionOf(row, payload));
      this.shown = [];
    } else if (value.type === "response_item") {
      const item = itemOf(row, payload, this.turn, text);
      this.entries.push(item);
      const halves = text.includes("\\ud") ? halfCharactersIn(text) : [];
      if (halves.length > 0) this.halves.set(item, halves);
    }
  }

  finish({ damage, clientVersion }: Circumstances): Outcome {
    const skipped = new Set(damage.map(({ line }) => line));
    const isRead = (entry: Entry) => !skipped.has(entry.row.line) && !this.halves.has(entry);
    const whole = historyOf(this.entries);
    const now = messagesIn(damage.length + this.halves.size === 0 ? whole : historyOf(this.entries.filter(isRead)));
    const repeats = repeatedItems(whole, isRead);
    const removed = new Set(repeats.problems.map(({ row }) => row));
    const after = messagesIn(whole).filter(({ row }) => !removed.has(row));

    // A compaction that is skipped costs nothing: the model gets all that it stood for.
    const had = new Set(now);
    const isCompaction = new Set(this.entries.flatMap(({ kind, row }) => (kind === "compaction" ? [row] : [])));
    const lost = after.filter((item) => !had.has(item) && !isCompaction.has(item.row));
    // Codex gives up at a damaged line before its header, and in a legacy rollout at one that is not UTF-8.
    const headerLine = this.header?.line ?? 0;
    const isStrict = compareVersions(clientVersion, WANTS_HEADER_FIRST_SINCE) >= 0;
    const fatal = damage.flatMap(({ line, isNotUtf8 }) =>
      line === headerLine || (line < headerLine && isStrict) || (isNotUtf8 && !this.isPaginated) ? line : [],
    );
    const harmfulLines = new Set([...fatal, ...lost.flatMap(({ row: { line } }) => (skipped.has(line) ? line : []))]);
    const issues = [...this.issues, ...callIssues(whole), ...repeats.issues];
    const { problems } = repeats;
    for (const item of lost) {
      const halves = this.halves.get(item);
      if (!halves) continue;
      issues.push({ code: "lone_surrogate", line: item.row.line, message: HALVED });
      problems.push({ code: "lone_surrogate", row: item.row, fix: replacementsAt(halves) });
    }
    const blocking = this.issues.find(({ code, line }) => code === "ordinal_missing" && line === this.last?.line);
    if (blocking) blocking.severity = "alert";
    const opens = this.header !== undefined && fatal.length === 0 && !blocking;
    const items = this.entries.filter((entry) => entry.kind !== "compaction");
    const kept = new Set(after);
    const isShortened = lost.length === 0 && opens && now.some((item) => !kept.has(item) && !removed.has(item.row));
    return {
      obstacle: isShortened
        ? "it would bring back a compaction, and Codex now sends all that this left out"
        : undefined,
      issues: [...issues, ...lostMessages(this.shown, items)],
      harmfulLines,
      problems,
      reachable: this.isPartial
        ? undefined
        : { now: opens ? now.length : 0, after_repair: this.header && !blocking ? after.length : 0 },
      forgotten: lost.length,
      gone: [],
      isPaginated: this.isPaginated,
    };
  }

  private readHeader(row: RowRef, { type, ordinal }: JsonObject, payload: JsonObject): void {
    if (type === "session_meta" && stringOf(payload.id)) {
      [this.header, this.sessionId, this.version] = [row, stringOf(payload.id), stringOf(payload.cli_version)];
      this.isPartial = Boolean(payload.history_base);
    } else {
      const message =
        type === "session_meta"
          ? "the header has no id"
          : `the first record is ${excerpt(String(type), 40)}, not session_meta`;
      this.issues.push({ code: "no_header", line: row.line, message });
    }
    // Without its header, only the ordinals show the mode.
    this.isPaginated = payload.history_mode === "paginated" || ordinal !== undefined;
  }

  private readEvent(row: RowRef, { type, message, item }: JsonObject): void {
    const { turn } = this;
    const kind = SHOWN[String(type === "item_completed" ? fieldsOf(item).type : type)];
    const text = kind && (stringOf(message) ?? textOf(fieldsOf(item).content)).trim();
    if (kind && text) this.shown.push({ row, kind, digest: digestOfText(text), turn });
    if (type === "thread_rolled_back") this.isPartial = true;
    if (type === "task_complete") turn.isComplete = true;
    if (type === "task_started" || type === "task_complete" || type === "turn_aborted")
      this.turn = { isComplete: false };
  }

  private checkOrdinal(line: number, ordinal: unknown): void {
    if (typeof ordinal !== "number")
      this.issues.push({ code: "ordinal_missing", line, message: "the record has no ordinal" });
    else if (ordinal <= this.ordinal)
      this.issues.push({ code: "ordinal_repeat", line, message: `ordinal ${ordinal} follows ${this.ordinal}` });
    if (typeof ordinal === "number") this.ordinal = ordinal;
  }
}
