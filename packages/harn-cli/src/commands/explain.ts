import { previewOf, STORES } from "@ledger/doctor";
import { type Checker, type Defect, HarnError } from "@ledger/findings";
import { defectBehind } from "@ledger/transcripts";
import { command } from "../command.js";
import type { Terminal } from "../output/terminal.js";

interface Entry extends Defect {
  code: string;
  store: string;
  group: string;
}

const FIX_KINDS = { safe: "repaired by default", "opt-in": "repaired on request", none: "no automatic repair" };

export const explain = command({
  path: ["explain"],
  argument: "[code|error…]",
  summary: "say what a defect or a client's error means, and what its repair does",
  description:
    "Says what a defect means and what its repair does. Give its code, or paste an error that Claude Code or Codex showed; - reads that from stdin. With neither, lists all defects.",
  options: {},
  examples: ["harn explain", "harn explain torn_tail", "harn explain 'API Error: 400 no low surrogate in string'"],
  exitCodes: { 0: "explained", 2: "no such code or known error, or a bad flag" },

  async run({ args, terminal, host }) {
    const { stores = STORES } = host;
    const entries = allEntries(stores);
    if (args.length === 0) {
      printList(terminal, entries);
      return { exitCode: 0, json: { defects: entries } };
    }
    const found = findEntries(
      entries,
      args[0] === "-" ? new TextDecoder().decode(await host.readStdin()) : args.join(" "),
    );
    for (const [at, entry] of found.entries()) {
      if (at > 0) terminal.line();
      terminal.line(
        ["strong", entry.code],
        `  in ${entry.store}  `,
        [entry.severity, entry.severity],
        `, ${FIX_KINDS[entry.fix]}`,
      );
      terminal.line();
      terminal.line(entry.meaning);
      terminal.line();
      terminal.line(entry.remedy);
      const preview = previewOf(stores.find(({ kind }) => kind === entry.store) as Checker, entry);
      if (preview) terminal.next([preview], "To preview the repair:");
    }
    // Two stores can have a defect of the same name.
    return { exitCode: 0, json: { ...found[0], also: found.slice(1) } };
  },
});

export function allEntries(stores: readonly Checker[]): Entry[] {
  return stores.flatMap(({ kind, defects }) =>
    Object.entries(defects).flatMap(([group, table]) =>
      Object.entries(table).map(([code, defect]) => ({ code, store: kind, group, ...defect })),
    ),
  );
}

// JSON output spells some codes as `schema-invalid` or `schemaInvalid`.
function findEntries(entries: Entry[], asked: string): Entry[] {
  const letters = (code: string) => code.toLowerCase().replace(/[^a-z0-9]/g, "");
  const exact = entries.filter(({ code }) => letters(code) === letters(asked));
  if (exact.length > 0) return exact;
  const behind = /\s/.test(asked.trim()) ? defectBehind(asked) : undefined;
  if (behind) return entries.filter(({ code, store }) => code === behind && store === "transcripts");
  if (/\s/.test(asked.trim()))
    throw new HarnError(
      "not_found",
      'that error is not one that a known defect causes; "harn transcripts check" looks at the session itself',
    );
  const similar = entries.filter(({ code }) => letters(asked) !== "" && letters(code).includes(letters(asked)));
  const hint =
    similar.length > 0
      ? `did you mean ${[...new Set(similar.map(({ code }) => code))].join(", ")}?`
      : '"harn explain" lists them';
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
