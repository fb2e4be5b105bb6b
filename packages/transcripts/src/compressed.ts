import fs from "node:fs";
import type { Transform } from "node:stream";
import { HarnError, isJsonObject } from "@ledger/findings";
import { MAX_LINE_BYTES, type OpenFile, openRegular, parseJson, type Row } from "@ledger/jsonl";

type Compression = "createZstdDecompress" | "createGunzip";

const LINE_FEED = 10;

export function compressionOf(head: Buffer): Compression | undefined {
  const magic = head.toString("hex");
  return magic.startsWith("28b52ffd") ? "createZstdDecompress" : magic.startsWith("1f8b") ? "createGunzip" : undefined;
}

/** Unpacks in memory, a line at a time, since reading writes nothing. */
export async function scanCompressed(
  { path }: OpenFile,
  compression: Compression,
  visitor: { row(row: Row): void; unreadable(line: number): void },
): Promise<void> {
  const zlib: Partial<Record<Compression, () => Transform>> = process.getBuiltinModule("node:zlib");
  const unpacker = zlib[compression]?.();
  if (!unpacker) throw new HarnError("io_error", "it is compressed with zstd, which takes Node 22.15 or later");
  let pieces: Buffer[] = [];
  let [line, start, end] = [1, 0, 0];
  const endLine = () => {
    const text = Buffer.concat(pieces).toString().trim();
    const value = parseJson(text);
    if (isJsonObject(value)) visitor.row({ line, start, end, text, value });
    else if (text !== "") visitor.unreadable(line);
    [pieces, line, start] = [[], line + 1, end];
  };
  const split = async (chunks: AsyncIterable<Buffer>) => {
    for await (let chunk of chunks) {
      while (chunk.length > 0) {
        const length = chunk.indexOf(LINE_FEED) + 1;
        pieces.push(chunk.subarray(0, length || undefined));
        end += length || chunk.length;
        if (end - start > MAX_LINE_BYTES) throw new HarnError("io_error", `line ${line} is over the limit of 64 MiB`);
        if (length > 0) endLine();
        chunk = chunk.subarray(length || chunk.length);
      }
    }
    endLine();
  };
  const { pipeline } = process.getBuiltinModule("node:stream/promises");
  await pipeline(fs.createReadStream(path, { fd: openRegular(path) }), unpacker, split).catch((error: Error) => {
    throw error instanceof HarnError ? error : new HarnError("io_error", `it cannot be unpacked: ${error.message}`);
  });
}
