// Only one page of findings is ever in the document, and their text only ever becomes text nodes.
import { type FindingRow, type FindingTable, TEXT_COLUMNS, type TextColumn } from "../src/html/table.js";

const PAGE = 50;
const LINE = TEXT_COLUMNS.length;

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function textOf({ texts }: FindingTable, row: FindingRow, column: TextColumn): string {
  return texts[row[TEXT_COLUMNS.indexOf(column)] as number] as string;
}

function itemFor(table: FindingTable, row: FindingRow): HTMLElement {
  const text = (column: TextColumn) => textOf(table, row, column);
  const line = row[LINE] ? `:${row[LINE]}` : "";
  const file = text("path").replace(/^\/.*\//, "") + line;
  const subject = file.includes(text("subject")) ? "" : text("subject");
  const place = [text("project") === "." ? "" : text("project"), file, subject].filter(Boolean).join(" · ");
  const defect = table.defects[text("store")]?.[text("code")];
  const summary = element(
    "summary",
    "",
    element("span", `badge ${text("severity")}`, text("severity")),
    " ",
    element("strong", "", text("code")),
    " ",
    element("span", "faint", place),
    element("span", "message", text("message")),
  );
  const details = [
    element("p", "", defect?.meaning ?? ""),
    element("p", "", defect?.remedy ?? ""),
    element("p", "path", text("path") + line),
    element("p", "", element("code", "command", text("command"))),
  ];
  return element("li", "", element("details", "", summary, ...details));
}

function addOptions(select: HTMLSelectElement, table: FindingTable): void {
  const counts = new Map<string, number>();
  for (const row of table.rows) {
    const text = textOf(table, row, select.name as TextColumn);
    counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  const options = select.name === "severity" ? [...counts] : [...counts].sort(([a], [b]) => a.localeCompare(b));
  for (const [text, count] of options) select.add(new Option(`${text} (${count.toLocaleString("en")})`, text));
}

/** Every word must be somewhere in the finding, or be its `file:line`. Each distinct text is searched once. */
function matching(table: FindingTable, lowered: string[], selects: HTMLSelectElement[], search: string): FindingRow[] {
  let { rows } = table;
  for (const { name, value } of selects)
    if (value) rows = rows.filter((row) => textOf(table, row, name as TextColumn) === value);
  const searched = TEXT_COLUMNS.indexOf("command");
  const having = (word: string) => {
    const hits = lowered.map((text) => text.includes(word));
    return (row: FindingRow) => row.some((text, at) => at < searched && hits[text]);
  };
  for (const word of search.toLowerCase().match(/\S+/g) ?? []) {
    const [, file = word, line] = /^(.*):(\d+)$/.exec(word) ?? [];
    const [hasWord, hasFile] = [having(word), having(file)];
    rows = rows.filter((row) => hasWord(row) || (row[LINE] === Number(line) && hasFile(row)));
  }
  return rows;
}

export function browseFindings(form: HTMLFormElement, table: FindingTable): void {
  const selects = [...form.querySelectorAll("select")];
  const search = form.querySelector("input") as HTMLInputElement;
  const part = (id: string) => document.getElementById(id) as HTMLElement;
  const lowered = table.texts.map((text) => text.toLowerCase());
  let rows = table.rows;

  let first = 0;
  const showFrom = (start: number) => {
    first = start;
    const page = rows.slice(first, first + PAGE);
    const [from, to, all] = [first + 1, first + page.length, rows.length].map((count) => count.toLocaleString("en"));
    part("list").replaceChildren(...page.map((row) => itemFor(table, row)));
    part("count").textContent = rows.length === 0 ? "No finding matches" : `${from}–${to} of ${all}`;
    // A button that is really disabled would drop the keyboard's focus.
    part("previous").ariaDisabled = String(first === 0);
    part("next").ariaDisabled = String(first + PAGE >= rows.length);
  };
  const filter = () => {
    rows = matching(table, lowered, selects, search.value);
    showFrom(0);
  };

  for (const select of selects) addOptions(select, table);
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  part("previous").addEventListener("click", () => first > 0 && showFrom(first - PAGE));
  part("next").addEventListener("click", () => first + PAGE < rows.length && showFrom(first + PAGE));
  for (const link of document.querySelectorAll<HTMLElement>("a[href='#findings']")) {
    link.addEventListener("click", () => {
      search.value = "";
      for (const select of selects) select.value = link.dataset[select.name] ?? "";
      filter();
    });
  }
  filter();
}
