import { LF } from "../ascii.js";
import { isLineStart, type OpenFile, sizeOf } from "../read/file.js";
import { writeAll } from "./staged-file.js";

/** Appends rows in one write, on a line of their own even when the file ends in a torn row. */
export function appendOnNewLine(file: OpenFile, rows: Buffer): void {
  writeAll(file.fd, isLineStart(file, sizeOf(file)) ? rows : Buffer.concat([Buffer.of(LF), rows]));
}
