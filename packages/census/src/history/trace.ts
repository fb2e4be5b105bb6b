import type { JsonObject } from "@ledger/findings";
import { isText } from "@ledger/ledger-schema";
import type { EventKind } from "./kinds.js";

/** A file of events. Files are put in order only once all are read. */
export interface Source {
  earliest: number;
  rank: number;
}

/** A `session.started` event. */
export interface Start {
  /** NaN when the event has no usable time. */
  time: number;
  source: Source;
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
  /** Each label, and when it was last given. */
  readonly labelled: { label: string; time: number }[] = [];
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

  constructor(public uuid: string) {}

  add(event: JsonObject, kind: EventKind, time: number, source: Source): void {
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

  /** The label given most recently is last. */
  get labels(): string[] {
    const inOrder = this.labelled.toSorted((a, b) => a.time - b.time || (a.label < b.label ? -1 : 1));
    return inOrder.map(({ label }) => label);
  }

  merge(other: Counts): void {
    this.turnStopped += other.turnStopped;
    this.sessionStopped += other.sessionStopped;
    this.agentStops += other.agentStops;
    this.waveCompletions += other.waveCompletions;
    this.activityEvents += other.activityEvents;
    this.firstOwnEvent = Math.min(this.firstOwnEvent, other.firstOwnEvent);
    this.lastOwnEvent = Math.max(this.lastOwnEvent, other.lastOwnEvent);
    this.lastEvent = Math.max(this.lastEvent, other.lastEvent);
    this.lastTurnStop = Math.max(this.lastTurnStop, other.lastTurnStop);
    this.ended = Math.max(this.ended, other.ended);
    for (const { label, time } of other.labelled) this.addLabel(label, time);
  }

  private addLabel(label: string, time: number): void {
    for (const known of this.labelled) {
      if (known.label !== label) continue;
      if (time > known.time) known.time = time;
      return;
    }
    this.labelled.push({ label, time: Number.isNaN(time) ? Number.NEGATIVE_INFINITY : time });
  }
}

/** The part of a trace that does not depend on the order of its events. */
export type Counts = Omit<Trace, "starts" | "shape" | "lock" | "labels" | "add" | "merge" | "startsInOrder">;

function later(known: Stated | undefined, time: number, event: JsonObject): Stated {
  return known && time < known.time ? known : { time, event };
}

function startOf(event: JsonObject, time: number, source: Source): Start {
  return {
    time,
    source,
    nativeSource: typeof event.native_source === "string" ? event.native_source : undefined,
    platform: isText(event.platform) ? event.platform : undefined,
    branch: isText(event.branch) ? event.branch : undefined,
  };
}
