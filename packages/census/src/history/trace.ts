import type { JsonObject } from "@ledger/findings";
import { isText } from "@ledger/ledger-schema";
import type { EventKind } from "./kinds.js";

/** A `session.started` event. */
export interface Start {
  /** NaN when the event has no usable time. */
  time: number;
  /** Its file. Files are put in order only once all are read. */
  source: { rank: number };
  nativeSource: string | undefined;
  platform: string | undefined;
  branch: string | undefined;
}

/** The latest value of something that several events may state. */
interface Stated {
  time: number;
  event: JsonObject;
}

/** What the events say about one session UUID. Times are milliseconds, and infinite while there is none. */
export class Trace {
  readonly starts: Start[] = [];
  /** The label given most recently is last. */
  labels: string[] = [];
  /** A turn stop has two names, and newer writers use both. */
  turnStopped = 0;
  sessionStopped = 0;
  agentStops = 0;
  waveCompletions = 0;
  activityEvents = 0;
  lastEvent = Number.NEGATIVE_INFINITY;
  /** The first and last event of the session itself, not of a backfiller writing about it. */
  firstOwnEvent = Number.POSITIVE_INFINITY;
  lastOwnEvent = Number.NEGATIVE_INFINITY;
  lastTurnStop = Number.NEGATIVE_INFINITY;
  ended = Number.NEGATIVE_INFINITY;
  shape: Stated | undefined = undefined;
  lock: Stated | undefined = undefined;
  private labelTime = Number.NEGATIVE_INFINITY;

  constructor(readonly uuid: string) {}

  add(event: JsonObject, kind: EventKind, time: number, source: Start["source"]): void {
    if (time > this.lastEvent) this.lastEvent = time;
    const label = event.semantic_session_id;
    if (isText(label)) this.addLabel(label, time);
    if (kind === "backfilled") return;
    if (time < this.firstOwnEvent) this.firstOwnEvent = time;
    if (time > this.lastOwnEvent) this.lastOwnEvent = time;

    switch (kind) {
      case "turnStopped":
        this.turnStopped++;
        if (time > this.lastTurnStop) this.lastTurnStop = time;
        break;
      case "sessionStopped":
        this.sessionStopped++;
        if (time > this.lastTurnStop) this.lastTurnStop = time;
        break;
      case "agentStopped":
        this.agentStops++;
        break;
      case "waveCompleted":
        this.waveCompletions++;
        break;
      case "shapeResolved":
        this.activityEvents++;
        this.shape = later(this.shape, time, {
          session_type: event.session_type,
          session_profile: event.session_profile,
        });
        break;
      case "started":
        this.starts.push(startOf(event, time, source));
        break;
      case "ended":
        if (time > this.ended) this.ended = time;
        break;
      case "lockAcquired":
        this.lock = later(this.lock, time, { mode: event.mode });
        break;
      case "bookkeeping":
        break;
      default:
        this.activityEvents++;
    }
  }

  /** In reading order: older files first, and within a file as written. */
  startsInOrder(): Start[] {
    return this.starts.toSorted((a, b) => a.source.rank - b.source.rank);
  }

  private addLabel(label: string, time: number): void {
    const isLatest = !(time < this.labelTime);
    if (time > this.labelTime) this.labelTime = time;
    if (isLatest ? this.labels.at(-1) === label : this.labels.includes(label)) return;
    const others = this.labels.filter((known) => known !== label);
    this.labels = isLatest ? [...others, label] : [label, ...others];
  }
}

function later(known: Stated | undefined, time: number, event: JsonObject): Stated {
  return known && time < known.time ? known : { time, event };
}

function startOf(event: JsonObject, time: number, source: Start["source"]): Start {
  return {
    time,
    source,
    nativeSource: typeof event.native_source === "string" ? event.native_source : undefined,
    platform: isText(event.platform) ? event.platform : undefined,
    branch: isText(event.branch) ? event.branch : undefined,
  };
}
