import { fieldsOf, itemsOf, type JsonObject, stringOf } from "@ledger/findings";
import { recoverRecords } from "@ledger/jsonl";
import { claudeReader } from "./claude.js";
import { codexReader } from "./codex.js";
import { type Draft, type Format, type Header, type Message, type RecordReader, timeOf } from "./model.js";
import { readCompact, readCursor, readGemini, readOpenCode, readPi } from "./others.js";
import { objectIn, recordIn } from "./parse.js";

const LF = 10;
const TURN_BYTES = 32 * 1024;

const READERS: Record<Format, () => RecordReader> = {
  claude: claudeReader,
  codex: codexReader,
  pi: () => readPi,
  gemini: () => readGemini,
  opencode: () => readOpenCode,
  cursor: () => readCursor,
  compact: () => readCompact,
};

/** From the first record. The agent's name in metadata is sometimes wrong. */
function formatOf(record: JsonObject): Format {
  if (Array.isArray(record.messages)) return record.info ? "opencode" : "gemini";
  if ("payload" in record) return "codex";
  if (record.type === "session") return "pi";
  if ("v" in record && "agent" in record) return "compact";
  return "role" in record ? "cursor" : "claude";
}

function opensDocument(bytes: Buffer): boolean {
  return /^\ufeff?\s*\{\s*\n/.test(bytes.toString("utf8", 0, 64));
}

/** Reads any agent's transcript into messages. A line format may be given in parts, as it grows. */
export class Transcript {
  readonly messages: Message[] = [];
  readonly header: Header = { startedAt: Number.NaN, cwd: undefined, isReview: false };
  /** Undefined for as long as no record could be read. */
  format: Format | undefined;
  private readRecord: RecordReader | undefined;
  private unit = 0;
  private readonly occurrences = new Map<string, number>();

  /** Whether more lines can follow what was read. */
  get isLineFormat(): boolean {
    return this.format !== undefined && this.format !== "gemini" && this.format !== "opencode";
  }

  /** Takes whole lines, or one whole document. */
  add(bytes: Buffer): this {
    if (!this.format && opensDocument(bytes)) {
      // Several documents, where a large one was stored in chunks.
      for (const text of bytes.toString().split(/(?<=^\})\s+(?=\{)/m)) this.addRecord(objectIn(text));
      return this;
    }
    const visit = (line: Buffer) => {
      const record = recordIn(line);
      if (record) this.addRecord(record);
      else
        for (const { value } of recoverRecords({
          bytes: line,
          terminated: true,
          isRecord: undefined,
        }))
          this.addRecord(value);
      if (!this.format || this.isLineFormat) this.unit++;
    };
    for (let start = 0; start < bytes.length; ) {
      const end = bytes.indexOf(LF, start) + 1 || bytes.length;
      visit(bytes.subarray(start, end));
      start = end;
    }
    return this;
  }

  /** As `add`, but lets the event loop turn, so that a process that feeds us need not wait. */
  async addInTurns(bytes: Buffer): Promise<this> {
    for (let start = 0; start < bytes.length; ) {
      const lineEnd = this.format || !opensDocument(bytes) ? bytes.indexOf(LF, start + TURN_BYTES) : -1;
      const end = lineEnd < 0 ? bytes.length : lineEnd + 1;
      this.add(bytes.subarray(start, end));
      start = end;
      await new Promise(setImmediate);
    }
    return this;
  }

  private addRecord(record: JsonObject | undefined): void {
    if (!record) return;
    this.format ??= formatOf(record);
    this.readRecord ??= READERS[this.format]();
    if (this.isLineFormat) {
      this.addDrafts(this.readRecord(record, this.header));
      if (Number.isNaN(this.header.startedAt)) this.header.startedAt = timeOf(record.timestamp ?? record.ts);
      return;
    }
    if (Number.isNaN(this.header.startedAt))
      this.header.startedAt = timeOf(record.startTime ?? fieldsOf(fieldsOf(record.info).time).created);
    for (const message of itemsOf(record.messages)) {
      this.addDrafts(this.readRecord(fieldsOf(message), this.header));
      this.unit++;
    }
  }

  private addDrafts(drafts: Draft[]): void {
    // A record with an id that stands twice in a file is one message. Without one, each occurrence is its own.
    const withinRecord = drafts.length > 1 ? new Map<string, number>() : undefined;
    for (const draft of drafts) {
      const { kind, text = "", call, callId, failed } = draft;
      const time = timeOf(draft.time);
      const given = stringOf(draft.id);
      const id = given?.includes("REDACTED") ? undefined : given;
      const stem = `${kind} ${id ?? (Number.isNaN(time) ? text : time)}`;
      const counts = id === undefined ? this.occurrences : withinRecord;
      const count = counts?.get(stem) ?? 0;
      counts?.set(stem, count + 1);
      this.messages.push({ kind, key: `${stem} ${count}`, id, time, text, unit: this.unit, call, callId, failed });
    }
  }
}
