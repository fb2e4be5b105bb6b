import { excerpt, fieldsOf, itemsOf, type JsonObject, stringOf } from "@ledger/findings";
import type { Row, RowRef } from "@ledger/repair-engine";
import type { Inspector, Issue, Outcome } from "../inspector.js";
import { isBadToolName } from "../tool-name.js";

const CALL = /^(?:function|custom_tool|local_shell)_call$/;
const OUTPUT = /^(?:function|custom_tool|local_shell)_call_output$/;

interface Item {
  row: RowRef;
  id: string;
  isCall: boolean;
  hasBadName: boolean;
  turn: { isComplete: boolean };
}

export class CodexInspector implements Inspector {
  readonly agent = "codex";
  sessionId: string | undefined;
  version: string | undefined;
  lastTimestamp: unknown;
  private readonly found: (Issue & { row: RowRef })[] = [];
  /** The calls and outputs since the last compaction. */
  private items: Item[] = [];
  private readonly calls = new Set<unknown>();
  private readonly outputs = new Set<unknown>();
  private turn = { isComplete: false };
  private last: RowRef | undefined;
  private isPaginated = false;
  private ordinal = Number.NEGATIVE_INFINITY;

  visit({ line, start, value }: Row): void {
    const row = { line, start };
    const payload = fieldsOf(value.payload);
    if (!this.last) this.readHeader(row, value, payload);
    this.last = row;
    this.lastTimestamp = value.timestamp;
    if (this.isPaginated) this.checkOrdinal(row, value.ordinal);
    if (value.type === "compacted") {
      this.items = [];
      for (const kept of itemsOf(payload.replacement_history)) this.calls.add(fieldsOf(kept).call_id);
    } else if (value.type === "response_item") this.addItem(row, payload);
    else if (payload.type === "task_complete") this.turn.isComplete = true;
    if (value.type === "event_msg" && /^(task_started|task_complete|turn_aborted)$/.test(String(payload.type)))
      this.turn = { isComplete: false };
  }

  finish(): Outcome {
    for (const { row, id, isCall, hasBadName, turn } of this.items) {
      if (hasBadName)
        this.report(row, "bad_tool_name", `the name of call ${excerpt(id, 60)} is too long, or has control characters`);
      if (!turn.isComplete || (isCall ? this.outputs : this.calls).has(id)) continue;
      const message = isCall
        ? "has no output; Codex fills the gap in memory"
        : "has an output only; Codex drops that in memory";
      this.report(row, isCall ? "unanswered_call" : "orphan_result", `call ${excerpt(id, 60)} ${message}`, "warn");
    }
    const blocking = this.found.find(({ code, row }) => code === "ordinal_missing" && row === this.last);
    if (blocking) blocking.severity = "alert";
    const problems = this.found.map(({ code, message, row }) => ({ code, message, row }));
    return {
      issues: this.found.map(({ row: _row, ...issue }) => issue),
      problems,
      gone: [],
      isPaginated: this.isPaginated,
    };
  }

  private readHeader(row: RowRef, { type, ordinal }: JsonObject, payload: JsonObject): void {
    if (type !== "session_meta")
      this.report(row, "no_header", `the first record is ${excerpt(String(type), 40)}, not session_meta`);
    else [this.sessionId, this.version] = [stringOf(payload.id), stringOf(payload.cli_version)];
    // Without its header, only the ordinals show the mode.
    this.isPaginated = payload.history_mode === "paginated" || ordinal !== undefined;
  }

  private checkOrdinal(row: RowRef, ordinal: unknown): void {
    if (typeof ordinal !== "number") this.report(row, "ordinal_missing", "the record has no ordinal");
    else if (ordinal <= this.ordinal) this.report(row, "ordinal_repeat", `ordinal ${ordinal} follows ${this.ordinal}`);
    if (typeof ordinal === "number") this.ordinal = ordinal;
  }

  private addItem(row: RowRef, { type, call_id: id, name }: JsonObject): void {
    const isCall = CALL.test(String(type));
    if (typeof id !== "string" || !(isCall || OUTPUT.test(String(type)))) return;
    (isCall ? this.calls : this.outputs).add(id);
    this.items.push({ row, id, isCall, hasBadName: isCall && isBadToolName(name), turn: this.turn });
  }

  private report(row: RowRef, code: Issue["code"], message: string, severity?: Issue["severity"]): void {
    this.found.push({ code, line: row.line, row, message, severity, fix: "none" });
  }
}
