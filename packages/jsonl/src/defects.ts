import type { DefectTable } from "@ledger/findings";

const SKIPPED = "Tools skip this line, so the sessions on it are missing from every count.";

const SALVAGE = "--salvage keeps every whole record";

/** Why a line cannot be read. Repairing one changes the number of lines, so all are opt-in. */
export const FRAMING_DEFECTS = {
  torn_tail: {
    severity: "alert",
    fix: "opt-in",
    cost: SKIPPED,
    meaning: "The file ends in the middle of a record: a write was cut off. The next append will be glued onto it.",
    remedy: "--salvage moves the fragment to the rejected file. It is never completed by guessing.",
  },
  glued: {
    severity: "alert",
    fix: "opt-in",
    cost: SKIPPED,
    meaning: "A record shares its line with another record or a fragment, so readers skip the whole line.",
    remedy: `${SALVAGE}, one to a line, and moves fragments to the rejected file.`,
  },
  nul: {
    severity: "alert",
    fix: "opt-in",
    cost: SKIPPED,
    meaning: "The line holds zero bytes, as a file system leaves them when power fails during a write.",
    remedy: `${SALVAGE} and moves the rest to the rejected file. What the zeros replaced is gone.`,
  },
  conflict_marker: {
    severity: "alert",
    fix: "opt-in",
    cost: SKIPPED,
    meaning: "Git left a merge conflict marker in the file.",
    remedy:
      "--salvage moves the marker to the rejected file and keeps every record between the markers, those of a diff3 base section too.",
  },
  multiline_record: {
    severity: "alert",
    fix: "opt-in",
    cost: SKIPPED,
    meaning: "A record is spread over several lines, as a formatter or jq without -c writes it.",
    remedy: "--salvage puts each record back on one line. Only the white space between values changes.",
  },
  not_utf8: {
    severity: "alert",
    fix: "opt-in",
    cost: SKIPPED,
    meaning: "The line is not valid UTF-8; an editor may have saved it in another encoding.",
    remedy:
      "Convert it to UTF-8 to keep the record. --salvage does not guess: it moves the record to the rejected file.",
  },
  line_too_long: {
    severity: "alert",
    fix: "opt-in",
    cost: SKIPPED,
    meaning: "The line is longer than 64 MiB and was not read.",
    remedy: "Shorten or split it. --salvage moves the whole line, unread, to the rejected file.",
  },
  bad_line: {
    severity: "alert",
    fix: "opt-in",
    cost: SKIPPED,
    meaning: "The line is not a JSON object, or is nested more than 512 levels deep.",
    remedy: `Correct it in an editor. Otherwise ${SALVAGE} in it and moves the rest to the rejected file.`,
  },
} as const satisfies DefectTable;

export type FramingCode = keyof typeof FRAMING_DEFECTS;

export const REWRITE_DEFECTS = {
  stranded_rows: {
    severity: "warn",
    fix: "safe",
    cost: "Some sessions are missing from the ledger until it is repaired again.",
    meaning:
      "Rows reached the old copy of the file after a repair replaced it, because their writer stalled or the repair was killed.",
    remedy:
      "The next repair or restore with --apply appends them to the file first. If that repair's receipt is damaged, harn only names the lines: look at them, and append those that you want.",
  },
  foreign_lock: {
    severity: "note",
    fix: "none",
    cost: "Nothing can be repaired until the lock is free.",
    meaning:
      "A harn command on another machine or in another container holds the lock, or was killed while it did. Nothing can be repaired meanwhile, and hooks spool their events.",
    remedy:
      "The lock expires five minutes after its holder last renewed it. To go on sooner, delete the file that the finding names.",
  },
} as const satisfies DefectTable;
