import { excerpt, type Finding, firstFew, plural, printable, shellCommand } from "@ledger/findings";
import { isFramingFinding } from "../engine/findings.js";
import { checkSessionLedger, type SessionCheck } from "./check.js";

export interface BannerEntry {
  line: number;
  sessionId: string;
  error: string;
}

export interface Banner {
  severity: "warn" | "alert";
  /** Safe to show, and written to go into an agent's context. */
  message: string;
  /** Object rows; null when the ledger could not be read. */
  total: number | null;
  schemaInvalid: BannerEntry[];
  mirrorSkipped: BannerEntry[];
  unparseable: BannerEntry[];
}

const NAMES_SHOWN = 5;

/** What to tell an agent at session start; null when the ledger is sound or absent. Never throws. */
export async function sessionBanner(options: { repoRoot: string }): Promise<Banner | null> {
  try {
    return bannerOf(await checkSessionLedger(options));
  } catch (error) {
    return uncheckedBanner(error instanceof Error ? error.message : String(error));
  }
}

export function uncheckedBanner(reason: string): Banner {
  const message = printable(`The session ledger is unchecked: ${reason}.`);
  return { severity: "warn", message, total: null, schemaInvalid: [], mirrorSkipped: [], unparseable: [] };
}

/** The banner for a check that has already been made. */
export function bannerOf({
  findings,
  total,
  ledgerRoot,
}: Pick<SessionCheck, "findings" | "total" | "ledgerRoot">): Banner | null {
  const entries = (wanted: (finding: Finding) => boolean) => findings.filter(wanted).map(entryOf);
  const schemaInvalid = entries(({ code }) => code === "schema_invalid");
  const mirrorSkipped = entries(({ code }) => code === "mirror_skipped");
  const unparseable = entries(isFramingFinding);

  const byId = ({ sessionId }: BannerEntry) => excerpt(sessionId, 80);
  const parts = [
    ...clause(`${schemaInvalid.length} of ${plural(total ?? 0, "record")} failed the schema`, schemaInvalid, byId),
    ...clause(`${plural(mirrorSkipped.length, "session")} cannot be rendered as a note`, mirrorSkipped, byId),
    ...clause(`${plural(unparseable.length, "line")} cannot be read`, unparseable, ({ line }) => `line ${line}`),
    ...findings.filter(({ code }) => code === "stranded_rows").map(({ message }) => message),
  ];
  if (parts.length === 0) return null;

  const salvage = unparseable.length > 0 ? ["--salvage"] : [];
  const preview = shellCommand("harn", "sessions", "repair", ...salvage, "--repo-root", ledgerRoot);
  const message = `Session ledger: ${printable(parts.join("; "))}. Ask the user before repairing their history. This previews a repair and writes nothing: ${preview}`;
  const severity = mirrorSkipped.length + unparseable.length > 0 ? "alert" : "warn";
  return { severity, message, total, schemaInvalid, mirrorSkipped, unparseable };
}

function entryOf({ line, subject, message }: Finding): BannerEntry {
  return { line: line ?? 0, sessionId: subject ?? "<no session_id>", error: message };
}

function clause(lead: string, entries: BannerEntry[], nameOf: (entry: BannerEntry) => string): string[] {
  return entries.length > 0 ? [`${lead} (${firstFew(entries.map(nameOf), NAMES_SHOWN)})`] : [];
}
