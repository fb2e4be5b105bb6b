import { isAboveNote } from "@ledger/findings";
import { checkTranscripts, type TranscriptOptions } from "./check.js";
import type { TranscriptReport } from "./check-file.js";
import { defectBehind, isReset } from "./client-errors.js";

const lettersOf = (text: string) => text.toLowerCase().replace(/[^a-z]/g, "");

/** The sessions on this machine that are stuck on this error, or have the defect that causes it. Writes nothing. */
export async function sessionsEndedOn(error: string, options: TranscriptOptions): Promise<TranscriptReport[]> {
  const { files } = await checkTranscripts({ ...options, all: true });
  const named = defectBehind(error);
  const has = ({ findings }: TranscriptReport, code: string | undefined) =>
    findings.some((finding) => finding.code === code && isAboveNote(finding));
  if (!named && isReset(error)) return files.filter((file) => !file.stuck && has(file, "request_too_large"));
  if (named === "session_gone") return files.filter((file) => has(file, "no_messages"));
  const behind = named === "stuck_on_error" ? undefined : named;
  // What was pasted may be more or less than what was stored, and its figures those of another try.
  const pasted = lettersOf(error).slice(0, 100);
  const isSame = (stored: string) =>
    behind ? defectBehind(stored) === behind : pasted.length > 15 && lettersOf(stored).includes(pasted);
  return files.filter((file) => (file.stuck && isSame(file.stuck.message)) || has(file, behind));
}

/** The defect that an error may come from. A broken connection has many other causes too. */
export function suspectBehind(error: string): string | undefined {
  return defectBehind(error) ?? (isReset(error) ? "request_too_large" : undefined);
}
