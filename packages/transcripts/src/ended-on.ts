import { isAboveNote } from "@ledger/findings";
import { checkTranscripts, type TranscriptOptions } from "./check.js";
import type { TranscriptReport } from "./check-file.js";
import { defectBehind } from "./client-errors.js";

const lettersOf = (text: string) => text.toLowerCase().replace(/[^a-z]/g, "");

/** The sessions on this machine that are stuck on this error, or have the defect that causes it. Writes nothing. */
export async function sessionsEndedOn(error: string, options: TranscriptOptions): Promise<TranscriptReport[]> {
  const behind = defectBehind(error);
  // What was pasted may be more or less than what was stored, and its figures those of another try.
  const pasted = lettersOf(error).slice(0, 100);
  const isSame = (stored: string) =>
    behind ? defectBehind(stored) === behind : pasted.length > 15 && lettersOf(stored).includes(pasted);
  const { files } = await checkTranscripts({ ...options, all: true });
  return files.filter(
    ({ stuck, findings }) =>
      (stuck && isSame(stuck.message)) || findings.some((finding) => finding.code === behind && isAboveNote(finding)),
  );
}
