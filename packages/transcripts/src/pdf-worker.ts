// The thread of a `PdfReader`.
import { ParseSpeeds, PDFDocument } from "@cantoo/pdf-lib";
import { serveTask } from "@ledger/jsonl";
import type { PdfFacts } from "./stuck/pdf.js";

async function factsOf(bytes: Uint8Array): Promise<PdfFacts> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (!file.subarray(-2048).includes("%%EOF")) return { fault: "is cut short" };
  try {
    const options = { ignoreEncryption: true, updateMetadata: false, parseSpeed: ParseSpeeds.Fastest };
    const document = await PDFDocument.load(bytes, options);
    if (document.isEncrypted) return { fault: "is encrypted" };
    const pages = document.getPageCount();
    return pages > 0 ? { pages } : { fault: "has no pages" };
  } catch {
    return { fault: "is damaged" };
  }
}

serveTask(factsOf);
