import { printable } from "@ledger/findings";
import type { NoteModel } from "./note-model.js";
import { plain } from "./values.js";

/** Marks a note as generated. The value is the one that existing vaults already hold. */
export const GENERATOR = "session-orchestrator-vault-mirror@1";

/** The last path segment, as lower-case letters, digits and single hyphens. */
export function slugify(text: string): string {
  const segment = text.split("/").findLast((part) => part !== "") ?? "";
  const hyphenated = segment.toLowerCase().replace(/[._]/g, "-");
  return trimHyphens(hyphenated.replace(/[^a-z0-9-]/g, ""));
}

export function frontMatter(model: NoteModel, namespace: string, idSuffix: string): string {
  const { record, sessionType, completedAt } = model;
  const status = (record.status ?? "") === "" || record.status === "completed" ? "verified" : "draft";
  const created = plain(record.started_at ?? null).slice(0, 10);
  const id = slugify(plain(record.session_id ?? null).replace(/\s+/g, "-")) || "session";
  return [
    "---",
    `id: ${scalar((id.length === 1 ? `${id}-x` : id) + idSuffix)}`,
    "type: session",
    `title: ${quoted(`Session ${created} — ${plain(sessionType)}`)}`,
    `status: ${status}`,
    `created: ${date(created)}`,
    `updated: ${date(plain(completedAt).slice(0, 10))}`,
    `tags: [${tag("session", plain(sessionType))}, ${tag("status", status)}]`,
    `source-repo: ${scalar(namespace)}`,
    `_generator: ${GENERATOR}`,
    "---",
  ].join("\n");
}

function tag(group: string, name: string): string {
  const kebab = trimHyphens(name.toLowerCase().replace(/[^a-z0-9]+/g, "-")) || "unknown";
  return trimHyphens(`${group}/${kebab}`.slice(0, 64));
}

function trimHyphens(text: string): string {
  return text.replace(/-+/g, "-").replace(/^-|-$/g, "");
}

// Bare only when no YAML version could read it as a number, a date, a boolean or null.
function scalar(text: string): string {
  const isWord = /^[a-z][a-z0-9-]*$/.test(text) && !/^(y|n|yes|no|on|off|true|false|null|e-?\d+)$/.test(text);
  const isUuid = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(text);
  return isWord || isUuid ? text : quoted(text);
}

function date(text: string): string {
  const isReal = /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text);
  return isReal ? text : quoted(text);
}

// A JSON string is a YAML string. Angle brackets are escaped for viewers that show front matter as Markdown.
function quoted(text: string): string {
  const asEscape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return printable(JSON.stringify(text.toWellFormed())).replace(/[<>\ufffe\uffff]/g, asEscape);
}
