import { type Defect, HarnError } from "@ledger/findings";
import type { Command } from "../command.js";
import type { Terminal } from "../output/terminal.js";
import { STORES } from "../stores/index.js";

interface Entry extends Defect {
  code: string;
  store: string;
  group: string;
}

const FIX_KINDS = { safe: "repaired by default", "opt-in": "repaired on request", none: "no automatic repair" };

export const explain: Command = {
  path: ["explain"],
  argument: "[code]",
  summary: "say what a defect means and what its repair does",
  description: "Says what a defect means and what its repair does. Without a code, lists them all.",
  options: {},
  examples: ["harn explain", "harn explain torn_tail"],
  exitCodes: { 0: "explained", 2: "no such code, or a bad flag" },

  async run({ args: [asked], terminal }) {
    const entries = allEntries();
    if (asked === undefined) {
      printList(terminal, entries);
      return { exitCode: 0, json: { defects: entries } };
    }
    const entry = findEntry(entries, asked);
    terminal.line(["strong", entry.code], "  ", [entry.severity, entry.severity], `, ${FIX_KINDS[entry.fix]}`);
    terminal.line();
    terminal.line(entry.meaning);
    terminal.line();
    terminal.line(entry.remedy);
    const preview = STORES.find(({ kind }) => kind === entry.store)?.previewOf(entry.code, entry);
    if (entry.fix !== "none" && preview) terminal.next([preview], "To preview the repair:");
    return { exitCode: 0, json: entry };
  },
};

function allEntries(): Entry[] {
  return STORES.flatMap(({ kind, defects }) =>
    Object.entries(defects).flatMap(([group, table]) =>
      Object.entries(table).map(([code, defect]) => ({ code, store: kind, group, ...defect })),
    ),
  );
}

// JSON output spells some codes as `schema-invalid` or `schemaInvalid`.
function findEntry(entries: Entry[], asked: string): Entry {
  const letters = (code: string) => code.toLowerCase().replace(/[^a-z0-9]/g, "");
  const exact = entries.find(({ code }) => letters(code) === letters(asked));
  if (exact) return exact;
  const similar = entries.filter(({ code }) => letters(asked) !== "" && letters(code).includes(letters(asked)));
  const hint =
    similar.length > 0 ? `did you mean ${similar.map(({ code }) => code).join(", ")}?` : '"harn explain" lists them';
  throw new HarnError("bad_argument", `there is no defect "${asked}"; ${hint}`);
}

function printList(terminal: Terminal, entries: Entry[]): void {
  const width = Math.max(...entries.map(({ code }) => code.length));
  entries.forEach(({ group, code, severity, meaning }, index) => {
    if (group !== entries[index - 1]?.group) {
      if (index > 0) terminal.line();
      terminal.line(["strong", group]);
    }
    terminal.line(`  ${code.padEnd(width)}  `, [severity, severity.padEnd(5)], `  ${meaning.replace(/\. .*/, ".")}`);
  });
}
