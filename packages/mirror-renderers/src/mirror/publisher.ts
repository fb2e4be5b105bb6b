import { join } from "node:path";
import { explainSystemError, HarnError, type JsonObject } from "@ledger/findings";
import { formatNote } from "../format.js";
import { type NoteModel, noteOf } from "../note-model.js";
import { plain } from "../values.js";
import { type Decision, decide, type FreshNote, isAlike, type Policy } from "./decide.js";
import { NoteFolder } from "./folder.js";
import { REDACTED } from "./mask.js";
import { fileNamesOf, type Identity, isAboutAnother, slugOf } from "./naming.js";
import { type ExistingNote, ifUntouched, property, sealed, shortHash } from "./seal.js";
import { type RowDigest, rowHash } from "./source.js";

export type MirrorAction =
  | Decision["action"]
  | "skipped-abandoned"
  | "skipped-invalid"
  | "skipped-quality-low"
  | "skipped-unparseable"
  | "failed";

export interface MirrorResult {
  action: MirrorAction;
  /** Relative to the vault. */
  path: string | null;
  kind: "session";
  id: string | null;
  /** In the ledger. */
  line: number;
  reason?: string;
  /** A note that was left alone has a secret in it. */
  holds_secret?: true;
  healed_legacy_flat?: true;
}

export interface PublisherSettings extends Policy {
  vault: string;
  namespace: string;
  /** Other projects write into the same folder. */
  isShared: boolean;
  dryRun: boolean;
  minChars: number;
}

type FlatNote = ExistingNote & { name: string };
type Outcome = Omit<MirrorResult, "kind" | "id" | "line">;

export const SESSIONS_FOLDER = "50-sessions";

/** Gives each record of one run its note. */
export class Publisher {
  private readonly folder: NoteFolder;
  /** Where notes were kept before there were namespaces. */
  private readonly flatFolder: NoteFolder;
  private maskedBySession: Map<string | undefined, string> | undefined;
  private readonly claimed = new Set<string>();
  private readonly timesSeen = new Map<string, number>();

  constructor(private readonly settings: PublisherSettings) {
    this.folder = new NoteFolder(join(settings.vault, SESSIONS_FOLDER, settings.namespace));
    this.flatFolder = new NoteFolder(join(settings.vault, SESSIONS_FOLDER));
  }

  /** The usual case of a repeat run, without rendering: the note is untouched, and was made from this very row. */
  confirm({ id, hash }: RowDigest, line: number): MirrorResult | undefined {
    const { force, masker, minChars, namespace } = this.settings;
    const name = `${slugOf(id)}.md`;
    const content = force ? undefined : this.folder.peek(name);
    const text = content && ifUntouched(content, { session: shortHash(JSON.stringify(id)), record: hash });
    // The run that wrote it may have had another environment, or fewer rules.
    if (!text || masker.text(text) !== text || bodyOf(text).length < minChars) return undefined;
    // Else the folder was renamed, or the id is masked in the note.
    if (!text.includes(`\nsource-repo: ${namespace}\n`) || text.includes(REDACTED)) return undefined;
    this.claimed.add(name);
    return { action: "skipped-noop", path: `${SESSIONS_FOLDER}/${namespace}/${name}`, kind: "session", id, line };
  }

  publish(record: JsonObject, source: string, line: number): MirrorResult {
    const rawId = plain(record.session_id ?? null);
    const id = (record.session_id ?? null) === null ? null : this.settings.masker.text(rawId);
    let outcome: Outcome;
    const note = noteOf(record);
    if (!note) outcome = { action: "skipped-abandoned", path: null, reason: `status:${record.status}` };
    else if (!note.ok) outcome = { action: "skipped-invalid", path: null, reason: note.error };
    else outcome = this.tryPlace(note.model, source, { id: id ?? "", rawId, hash: this.hashOf(record, rawId) });
    const { action, path, ...details } = outcome;
    return { action, path, kind: "session", id, line, ...details };
  }

  // Rows whose id is not text are never merged, so each of them is a session of its own.
  private hashOf(record: JsonObject, rawId: string): string {
    // Two projects often give out the same label. A hash of the project's name would let it be guessed.
    if (this.settings.isShared && typeof record.session_id === "string" && rawId !== "")
      return shortHash(JSON.stringify([rawId, record.started_at]));
    if (typeof record.session_id === "string" && rawId !== "") return shortHash(JSON.stringify(rawId));
    const count = (this.timesSeen.get(rawId) ?? 0) + 1;
    this.timesSeen.set(rawId, count);
    return shortHash(`${count}:${rawId}`);
  }

  private tryPlace(model: NoteModel, source: string, identity: Identity): Outcome {
    try {
      const origin = { session: identity.hash, record: rowHash(source) };
      // A second look is needed only when another mirror created the file in between.
      const outcome = this.place(model, origin, identity) ?? this.place(model, origin, identity);
      return outcome ?? { action: "failed", path: null, reason: "another process keeps taking the note's place" };
    } catch (error) {
      const known = explainSystemError(error, `write the note in ${this.folder.path}`);
      if (!(known instanceof HarnError)) throw known;
      return { action: "failed", path: null, reason: known.message };
    }
  }

  private place(model: NoteModel, origin: FreshNote["origin"], identity: Identity): Outcome | undefined {
    const { namespace, masker, minChars, dryRun } = this.settings;
    const { name, idSuffix, existing } = this.locate(identity);
    const { record, sessionType, completedAt, waves } = model;
    const masked = {
      ...model,
      record: masker.value(record),
      sessionType: masker.value(sessionType),
      completedAt: masker.value(completedAt),
      waves: masker.value(waves),
    };
    const text = formatNote(masked, { namespace, idSuffix });
    const length = bodyOf(text).length;
    if (length < minChars)
      return { action: "skipped-quality-low", path: null, reason: `narrative:${length} < min:${minChars}` };

    const fresh = { text, origin, unmasked: () => formatNote(model, { namespace, idSuffix }) };
    const flat = existing ? undefined : this.flatNote(identity);
    if (flat && !this.settings.force) return this.leaveFlat(flat, fresh);
    const decision = decide(existing, fresh, this.settings);
    if ("text" in decision && !dryRun && !this.folder.write(name, sealed(decision.text, origin))) return undefined;
    this.claimed.add(name);

    const path = `${SESSIONS_FOLDER}/${namespace}/${name}`;
    const leak = this.removeUnmasked(identity, name) ? {} : { holds_secret: true as const };
    if (!("text" in decision)) return { ...decision, path, ...leak };
    return { action: decision.action, path, ...leak, ...(flat && this.healFlat(flat) && { healed_legacy_flat: true }) };
  }

  // A session keeps the name it once got, whatever has happened to the other one since.
  private locate(identity: Identity) {
    const { plain: plainName, distinct, suffix } = fileNamesOf(identity);
    const at = (name: string, idSuffix: string) => ({ name, idSuffix, existing: this.folder.read(name) });
    this.maskedBySession ??= new Map(
      this.folder.maskedNames().map((name) => [this.folder.read(name)?.origin?.session, name]),
    );
    const masked = identity.id === identity.rawId ? this.maskedBySession.get(identity.hash) : undefined;
    if (masked && !masked.startsWith(slugOf(identity.id)))
      return at(masked, masked.endsWith(`${suffix}.md`) ? suffix : "");
    const displaced = at(distinct, suffix);
    if (displaced.existing && !isAboutAnother(displaced.existing, identity)) return displaced;
    const existing = this.folder.read(plainName);
    const isTaken = existing?.origin
      ? isAboutAnother(existing, identity)
      : this.claimed.has(plainName) || (existing && isAboutAnother(existing, identity));
    if (!isTaken) return { name: plainName, idSuffix: "", existing };
    if (!displaced.existing && !this.claimed.has(distinct)) return displaced;
    // Only an id that spells out another's suffix gets this far.
    return at(distinct.replace(/\.md$/, `${identity.hash.slice(8)}.md`), `-${identity.hash}`);
  }

  /** A run that did not know the secret in an id named its note after it. False if that note must stay. */
  private removeUnmasked(identity: Identity, successor: string): boolean {
    const name = `${slugOf(identity.rawId)}.md`;
    const note = identity.id === identity.rawId || name === successor ? undefined : this.folder.read(name);
    if (!note || isAboutAnother(note, identity)) return true;
    if (note.state === "intact" && !this.settings.dryRun) this.folder.remove(name);
    return note.state === "intact";
  }

  private flatNote(identity: Identity): FlatNote | undefined {
    const { plain: name } = fileNamesOf(identity);
    const note = this.flatFolder.read(name);
    if (note?.state !== "unsealed" || isAboutAnother(note, identity)) return undefined;
    const isThisProject = (property(note.text, "source-repo") ?? this.settings.namespace) === this.settings.namespace;
    return isThisProject ? { ...note, name } : undefined;
  }

  private leaveFlat({ name, text }: FlatNote, fresh: FreshNote): Outcome {
    const path = `${SESSIONS_FOLDER}/${name}`;
    const holdsSecret = this.settings.masker.text(text) !== text;
    if (isAlike(bodyOf(text), bodyOf(fresh.text)) && !holdsSecret)
      return { action: "skipped-noop", path, reason: "legacy-flat" };
    return { action: "skipped-handwritten", path, reason: "no-body-hash", ...(holdsSecret && { holds_secret: true }) };
  }

  /** Masks the old note where it is, and keeps all else in it. */
  private healFlat({ name, text }: FlatNote): boolean {
    const masked = this.settings.masker.text(text);
    if (masked !== text && !this.settings.dryRun) this.flatFolder.write(name, masked);
    return masked !== text;
  }
}

function bodyOf(note: string): string {
  return note.slice(note.indexOf("\n---\n") + 5).trim();
}
