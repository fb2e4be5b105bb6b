// What the bytes of an attachment really are.
import { imageMeta } from "image-meta";
import type { PdfReader } from "./pdf.js";

export interface Media {
  /** By its bytes. Undefined for any type that no API takes. */
  type: string | undefined;
  width?: number;
  height?: number;
  pages?: number;
  /** Why no API can read it, as in "is cut short". */
  fault?: string | undefined;
}

export const PDF = "application/pdf";

/** Some writers put data of their own after the end mark, so it is looked for anywhere past the pixels' start. */
const IMAGES: [type: string, signature: RegExp, isWhole: (bytes: Buffer) => boolean][] = [
  ["image/png", /^\x89PNG/, (bytes) => bytes.lastIndexOf("IEND") > bytes.indexOf("IDAT")],
  ["image/jpeg", /^\xff\xd8\xff/, (bytes) => bytes.includes("ffd9", pixelsOfJpeg(bytes), "hex")],
  ["image/gif", /^GIF8[79]a/, (bytes) => bytes.subarray(-16).includes("003b", 0, "hex")],
  ["image/webp", /^RIFF.{4}WEBP/s, (bytes) => bytes.readUInt32LE(4) + 8 <= bytes.length],
];

/** Past the segments at its start, of which one may hold a thumbnail with an end mark of its own. */
function pixelsOfJpeg(bytes: Buffer): number {
  let at = 2;
  while (at + 4 <= bytes.length && bytes[at] === 0xff && bytes[at + 1] !== 0xda)
    at += bytes[at + 1] === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  return at;
}

export async function mediaOf(base64: string, bytes: Buffer, pdfs: PdfReader): Promise<Media> {
  if (base64 === "") return { type: undefined, fault: "is empty" };
  const head = bytes.toString("latin1", 0, 1024);
  const [type, , isWhole] = IMAGES.find(([, signature]) => signature.test(head)) ?? [];
  // Node's decoder passes over what does not belong, and the APIs do not.
  if (/[^A-Za-z0-9+/=\r\n]/.test(base64)) return { type, fault: "is not base64" };
  if (!type && head.includes("%PDF-")) return { type: PDF, ...(await pdfs.read(bytes)) };
  if (!type) return { type, fault: /^\s*</.test(head) ? "is markup, such as a web page" : "is of no known format" };
  try {
    const { width, height } = imageMeta(bytes);
    return { type, width, height, fault: isWhole?.(bytes) ? undefined : "is cut short" };
  } catch {
    return { type, fault: "has a damaged header" };
  }
}
