// Which images and PDFs must go for a request to keep within an API's limits.
import { sizeInWords } from "@ledger/findings";
import type { MediaLimits } from "./content.js";
import { PDF } from "./media.js";
import type { MediaPart } from "./survey.js";

/** For each that must go, why: as in "is cut short". */
export type Refusals = Map<MediaPart, string>;

/**
 * Limits change, so what the API has once accepted counts against a part only if the error is about its kind. Of any
 * other kind, only what has never been accepted is judged.
 */
export function refusedMedia(
  parts: MediaPart[],
  limits: MediaLimits,
  named: (kind: MediaPart["kind"]) => boolean,
): Refusals {
  const refused: Refusals = new Map();
  for (const part of parts) {
    const why = !part.isAccepted || named(part.kind) ? faultOf(part, limits) : undefined;
    if (why) refused.set(part, why);
  }
  const left = (kind?: MediaPart["kind"]) =>
    parts.filter((part) => !refused.has(part) && part.kind === (kind ?? part.kind));
  const allowed = (limit: number | undefined, kind: MediaPart["kind"], accepted: number) =>
    named(kind) ? (limit ?? Infinity) : Math.max(limit ?? Infinity, accepted);

  const pages = allowed(limits.pages, "pdf", pagesOf(parts.filter(({ isAccepted }) => isAccepted)));
  for (const part of left("pdf").sort((a, b) => (b.pages ?? 0) - (a.pages ?? 0))) {
    const total = pagesOf(left("pdf"));
    if (total > pages) refused.set(part, `brings the request to ${total} pages, and the limit is ${pages}`);
  }
  const count = allowed(limits.count, "image", parts.filter(({ isAccepted }) => isAccepted).length);
  const weightOf = (part: MediaPart) => (limits.countsPages ? (part.pages ?? 1) : 1);
  const total = left().reduce((sum, part) => sum + weightOf(part), 0);
  const noun = limits.countsPages ? "images and pages" : "attachments";
  let rest = total;
  for (const part of left()) {
    if (rest > count) refused.set(part, `is among the oldest of ${total} ${noun}, and the limit is ${count}`);
    rest -= weightOf(part);
  }

  const { few = Infinity, pixelsOfMany = Infinity } = limits;
  const images = left("image");
  const large = images.filter((part) => sideOf(part) > pixelsOfMany);
  const wasAccepted =
    images.filter(({ isAccepted }) => isAccepted).length > few && large.some(({ isAccepted }) => isAccepted);
  if (images.length <= few || (wasAccepted && !named("image"))) return refused;
  // Either the large ones go, or so many of them that the rest are few.
  for (const part of large.slice(0, images.length - few))
    refused.set(part, `is over ${pixelsOfMany} px, which is the limit in a request with more than ${few} images`);
  return refused;
}

function faultOf(part: MediaPart, limits: MediaLimits): string | undefined {
  const { pixels = Infinity, imageBytes = Infinity, pdfBytes = Infinity, refusedType } = limits;
  if (part.fault) return part.fault;
  if ((part.type === PDF) !== (part.kind === "pdf")) return `is really ${part.type}`;
  if (part.type === refusedType) return `is ${part.type}, which the API does not take`;
  if (part.kind === "pdf")
    return 0.75 * part.bytes > pdfBytes ? `is over the limit of ${sizeInWords(pdfBytes)}` : undefined;
  if (sideOf(part) > pixels) return `is over the limit of ${pixels} px`;
  return part.bytes > imageBytes ? `is over the limit of ${sizeInWords(imageBytes)}` : undefined;
}

function sideOf({ width = 0, height = 0 }: MediaPart): number {
  return Math.max(width, height);
}

function pagesOf(parts: MediaPart[]): number {
  return parts.reduce((sum, { pages = 0 }) => sum + pages, 0);
}
