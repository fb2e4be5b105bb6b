// The limits and sizes that an error states.
import type { MediaLimits } from "./content.js";

export const MB = 1024 * 1024;

function numberIn(text: string, pattern: RegExp): number | undefined {
  const digits = pattern.exec(text)?.slice(1).find(Boolean);
  return digits === undefined ? undefined : Number(digits.replaceAll(",", ""));
}

export function mediaLimitsIn(text: string, known: MediaLimits = {}): MediaLimits {
  const pixels = numberIn(text, /(\d[\d,]*) ?(?:pixels|px)/i);
  const isOfMany = /many.image/i.test(text);
  const megabytes = /image/i.test(text) ? numberIn(text, /(\d+(?:\.\d+)?) ?Mi?B/i) : undefined;
  const count = /too.(?:many|much) (?:images|media)|images? (?:per|in one)|number of images/i.test(text)
    ? numberIn(text, /> ?(\d+)|(?:most|max\w*|limit)\D{0,40}(\d+)|\((\d+)\)/i)
    : undefined;
  return {
    pixels: (isOfMany ? undefined : pixels) ?? known.pixels,
    pixelsOfMany: (isOfMany ? pixels : undefined) ?? known.pixelsOfMany,
    few: known.few ?? 20,
    imageBytes: megabytes ? megabytes * MB : known.imageBytes,
    count: count ?? known.count,
    pages: numberIn(text, /(\d+) (?:PDF )?pages/i) ?? known.pages,
  };
}

export interface SizeLimit {
  unit: "tokens" | "bytes";
  limit: number | undefined;
  /** Of the refused request. */
  actual?: number | undefined;
}

export function sizeLimitIn(text: string): SizeLimit {
  if (!/token|context|prompt|input/i.test(text) || /\b413\b|request.too.large|\d ?Mi?B/i.test(text)) {
    const megabytes = numberIn(text, /(\d+(?:\.\d+)?) ?Mi?B/i);
    return { unit: "bytes", limit: megabytes ? megabytes * MB : numberIn(text, /(\d{6,}) bytes/) };
  }
  // Every wording has the limit and the request's size, and the request is the larger.
  const plain = text.replace(/"?request_id"?\W+[\w-]+/g, "");
  const figures = [...plain.matchAll(/(?<![\w.-])(\d{1,3}(?:,\d{3})+|\d{4,8})(?![\w-])/g)].map(([, digits = ""]) =>
    Number(digits.replaceAll(",", "")),
  );
  const limit = numberIn(plain, /> ?(\d[\d,]{3,})|(?:maximum|limit|allowed|window)\D{0,30}(\d[\d,]{3,})/i);
  const actual = figures.find((figure) => limit !== undefined && figure > limit);
  return { unit: "tokens", limit, actual };
}

export function sizeInWords(bytes: number): string {
  return bytes < MB ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / MB).toFixed(1)} MB`;
}
