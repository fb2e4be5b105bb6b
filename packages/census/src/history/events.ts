import fs from "node:fs";
import { HarnError, type JsonObject } from "@ledger/findings";
import { type Progress, type RowVisitor, scanRows, withFile } from "@ledger/jsonl";
import { isText, isUuid } from "@ledger/ledger-schema";
import { kindOf } from "./kinds.js";
import { findSources, type Gap, gapBehind, type Sources } from "./sources.js";
import { eventTimeOf } from "./time.js";
import { Trace } from "./trace.js";

export interface ReadOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** The unreadable lines of one file. */
export interface Malformed {
  path: string;
  lines: number;
  first_line: number;
}

interface Source {
  path: string;
  earliest: number;
  rank: number;
}

/** The whole event history of a project, reduced to a trace for each session. */
export class Events {
  readonly gaps: Gap[];
  readonly malformed: Malformed[] = [];
  /** Sessions that a backfiller found had never run. */
  readonly noRun = new Set<string>();
  /** By UUID in lower case. */
  readonly traces = new Map<string, Trace>();
  private byLabel: Map<string, Trace[]> | undefined;
  private readonly recent = new Array<Trace | undefined>(256).fill(undefined);

  private constructor(private readonly sources: Sources) {
    this.gaps = sources.gaps;
  }

  static async read(metrics: string, { signal, onProgress }: ReadOptions): Promise<Events> {
    const events = new Events(findSources(metrics));
    const sources = events.sources.paths.map((path) => ({ path, earliest: Number.POSITIVE_INFINITY, rank: 0 }));
    const total = sources.reduce((sum, { path }) => sum + sizeOf(path), 0);
    let before = 0;
    for (const source of sources) {
      const onBytes = (done: number) => onProgress?.({ phase: "read", done: Math.min(total, before + done), total });
      await events.readSource(source, { signal, onBytes });
      before += sizeOf(source.path);
    }
    sources.sort((a, b) => a.earliest - b.earliest || (a.path < b.path ? -1 : 1));
    sources.forEach((source, rank) => {
      source.rank = rank;
    });
    return events;
  }

  get sourceCount(): number {
    return this.sources.paths.length;
  }

  /** The sessions that any event pairs with this label. */
  tracesLabelled(label: string): readonly Trace[] {
    if (!this.byLabel) {
      this.byLabel = new Map();
      for (const trace of this.traces.values()) {
        for (const name of trace.labels) this.byLabel.get(name)?.push(trace) ?? this.byLabel.set(name, [trace]);
      }
    }
    return this.byLabel.get(label) ?? [];
  }

  private async readSource(source: Source, control: Parameters<typeof scanRows>[2]): Promise<void> {
    const { path } = source;
    let firstDamage = 0;
    const visitor: RowVisitor = {
      row: ({ value }) => this.add(value, source),
      damage: ({ line, records }) => {
        firstDamage ||= line;
        // A turn stop that was glued onto a torn row still happened.
        for (const { value } of records) this.add(value, source);
      },
    };
    const isRecord = (value: JsonObject) => "event" in value && "timestamp" in value;
    try {
      const { rows, unreadableLines } = await withFile(path, (file) =>
        scanRows(file, visitor, { ...control, isRecord }),
      );
      if (unreadableLines > 0) this.malformed.push({ path, lines: unreadableLines, first_line: firstDamage });
      // Compressed or in another encoding: not a few bad lines, but a file that was not read.
      if (rows === 0 && unreadableLines > 1 && source.earliest === Number.POSITIVE_INFINITY) this.addUnreadable(path);
    } catch (error) {
      if (!(error instanceof HarnError)) throw error;
      this.addUnreadable(path);
    }
  }

  private addUnreadable(path: string): void {
    this.gaps.push({ kind: "unreadable-source", path, span: null });
  }

  private add(event: JsonObject, source: Source): void {
    const id = event.session_id;
    const kind = kindOf(event.event);
    const time = eventTimeOf(event.timestamp);
    if (time < source.earliest) source.earliest = time;
    if (typeof id === "string") this.traceOf(id)?.add(event, kind, time, source);

    if (kind === "rotated") {
      const gap = gapBehind(event, this.sources);
      if (gap && !this.gaps.some(({ path }) => path === gap.path)) this.gaps.push(gap);
    } else if (kind === "backfilled" && event.action === "skipped-no-run" && isText(id)) {
      this.noRun.add(id);
    }
  }

  private traceOf(id: string): Trace | undefined {
    // Few sessions are active at a time, and comparing an id is cheaper than hashing it.
    const slot = (id.charCodeAt(0) * 31 + id.charCodeAt(3) * 7 + id.charCodeAt(id.length - 1)) & 255;
    const recent = this.recent[slot];
    if (recent !== undefined && recent.uuid === id) return recent;
    let trace = this.traces.get(id);
    if (!trace && isUuid(id)) {
      const uuid = id.toLowerCase();
      trace = this.traces.get(uuid) ?? new Trace(id);
      this.traces.set(uuid, trace);
    }
    this.recent[slot] = trace;
    return trace;
  }
}

function sizeOf(path: string): number {
  try {
    return fs.statSync(path).size;
  } catch {
    // Reading it will report the gap.
    return 0;
  }
}
