import { formatPath, HarnError, type JsonPath, type JsonValue } from "@ledger/findings";
import { listMembers, type Member, skipSpace } from "./members.js";

/** A change to one field. Every path, `from` too, refers to the record as it was before any edit. */
export type FieldEdit =
  | { op: "set"; path: JsonPath; value: JsonValue }
  /** Copies the source text itself, so `1.0` and big integers arrive as they were written. */
  | { op: "copy"; path: JsonPath; from: JsonPath }
  | { op: "delete"; path: JsonPath };

/** A field's JSON text before and after; null where the field is absent. */
export interface FieldChange {
  path: JsonPath;
  before: string | null;
  after: string | null;
}

/** Replaces `start` to `end` with `text`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export interface Patch {
  /** In order and disjoint, as positions in the original text. */
  splices: Splice[];
  fields: FieldChange[];
}

/** An object or array in the text, with what is to happen to its members. */
class Container {
  readonly members: Member[];
  /** New JSON text for each edited key; null deletes it. */
  readonly edits = new Map<string | number, string | null>();
  readonly children = new Map<string | number, Container>();

  constructor(
    private readonly text: string,
    readonly open: number,
  ) {
    this.members = listMembers(text, open);
  }

  get isArray(): boolean {
    return this.text[this.open] === "[";
  }

  // Of duplicate keys the last one counts, as it does for JSON.parse.
  find(key: string | number | undefined): Member | undefined {
    return this.members.findLast((member) => member.key === key);
  }

  sourceOf(key: string | number | undefined): string | null {
    const member = this.find(key);
    return member ? this.text.slice(member.valueStart, member.end) : null;
  }

  parentOf(path: JsonPath, depth = 0): Container {
    if (depth >= path.length - 1) return this;
    const key = path[depth] as string | number;
    let child = this.children.get(key);
    if (!child) {
      const open = this.find(key)?.valueStart;
      if (open === undefined || !"{[".includes(this.text.charAt(open))) throw badEdit(path, "it has no parent");
      child = new Container(this.text, open);
      this.children.set(key, child);
    }
    return child.parentOf(path, depth + 1);
  }
}

/** Turns field edits into the smallest changes to a JSON object's text. New keys go last. */
export function patchJson(text: string, edits: readonly FieldEdit[]): Patch {
  const root = new Container(text, skipSpace(text, 0));
  const fields = noteEdits(root, edits);
  const splices: Splice[] = [];
  collectSplices(root, splices);
  return { splices, fields };
}

/** The `fields` of `patchJson`, for a preview. */
export function changedFields(text: string, edits: readonly FieldEdit[]): FieldChange[] {
  return noteEdits(new Container(text, skipSpace(text, 0)), edits);
}

function noteEdits(root: Container, edits: readonly FieldEdit[]): FieldChange[] {
  const fields: FieldChange[] = [];
  for (const edit of edits) {
    const { path } = edit;
    const parent = root.parentOf(path);
    const key = path[path.length - 1];
    if (key === undefined || parent.isArray !== (typeof key === "number"))
      throw badEdit(path, "there is no such place");
    if (parent.edits.has(key)) throw badEdit(path, "two edits name it");
    const before = parent.sourceOf(key);
    const after = newSource(root, edit);
    if (after === before) continue;
    if (before === null && parent.isArray) throw badEdit(path, "the array has no such item");
    parent.edits.set(key, after);
    fields.push({ path, before, after });
  }
  return fields;
}

function newSource(root: Container, edit: FieldEdit): string | null {
  if (edit.op === "delete") return null;
  if (edit.op === "set" && !isStorable(edit.value)) throw badEdit(edit.path, "JSON has no NaN or Infinity");
  const source = edit.op === "set" ? JSON.stringify(edit.value) : root.parentOf(edit.from).sourceOf(edit.from.at(-1));
  if (typeof source !== "string") throw badEdit(edit.path, "its new value does not exist");
  return source;
}

// JSON.stringify would write null for them, and the value that they replace would be gone.
function isStorable(value: JsonValue | undefined): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object" || value === null) return true;
  return (Array.isArray(value) ? value : Object.values(value)).every(isStorable);
}

function collectSplices(container: Container, splices: Splice[]): void {
  const { members, edits, children } = container;
  let anyKept = false;
  members.forEach((member, index) => {
    const source = edits.get(member.key);
    if (source === null) {
      // A deleted member takes one comma with it: the one before, or while nothing is kept, the one after.
      const start = anyKept ? (members[index - 1] as Member).end : member.start;
      splices.push({ start, end: anyKept ? member.end : (members[index + 1]?.start ?? member.end), text: "" });
      return;
    }
    anyKept = true;
    if (source !== undefined) {
      if (container.find(member.key) === member)
        splices.push({ start: member.valueStart, end: member.end, text: source });
    } else if (children.size > 0) {
      const child = children.get(member.key);
      if (child?.open === member.valueStart) collectSplices(child, splices);
    }
  });

  const added: string[] = anyKept ? [""] : [];
  for (const [key, source] of edits) {
    if (hasEdits(children.get(key))) throw badEdit([key], "it is both replaced and edited inside");
    if (source !== null && !container.find(key)) added.push(`${JSON.stringify(key)}:${source}`);
  }
  const at = members.at(-1)?.end ?? container.open + 1;
  const text = added.join(",");
  if (text !== "") splices.push({ start: at, end: at, text });
}

function hasEdits(container: Container | undefined): boolean {
  return container !== undefined && (container.edits.size > 0 || [...container.children.values()].some(hasEdits));
}

export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = "";
  let copied = 0;
  for (const splice of splices) {
    result += text.slice(copied, splice.start) + splice.text;
    copied = splice.end;
  }
  return result + text.slice(copied);
}

function badEdit(path: JsonPath, reason: string): HarnError {
  return new HarnError("bad_rule", `a rule cannot edit "${formatPath(path)}": ${reason}`);
}
