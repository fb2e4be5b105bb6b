import { firstFew, plural } from "@ledger/findings";
import type { ProjectReport, StoreReport } from "../model.js";
import { badge, copyable, html, type Markup } from "./markup.js";
import { STORE_TITLES } from "./words.js";

const RUNS_SHOWN = 10;

function tally({ findings }: StoreReport): string {
  return (["alert", "warn", "note"] as const)
    .flatMap((level) => {
      const { length } = findings.filter(({ severity }) => severity === level);
      return length > 0 ? plural(length, level === "warn" ? "warning" : level) : [];
    })
    .join(", ");
}

export function storeCards({ stores, error }: ProjectReport, name: string): Markup {
  if (error !== undefined) return html`<p class="card unchecked">It could not be checked: ${error}</p>`;
  const cards = stores.map(
    (store) => html`<li class="card ${store.isAbsent ? "absent" : store.status}">
      <p class="title"><strong>${store.kind}</strong> ${store.isAbsent ? html`<span class="badge absent">not present</span>` : badge(store.status)}</p>
      ${Object.hasOwn(STORE_TITLES, store.kind) && html`<p class="faint">${STORE_TITLES[store.kind]}</p>`}
      <p>${store.summary}${store.accepted?.length ? `; ${plural(store.accepted.length, "accepted finding")}` : ""}</p>
      <p class="path">${store.path}</p>
      ${
        store.findings.length > 0 &&
        html`<p><a href="#findings" data-project="${name}" data-store="${store.kind}">${tally(store)}</a></p>`
      }
    </li>`,
  );
  return html`<ul class="cards">${cards}</ul>`;
}

export function nextCommands(commands: string[]): Markup {
  return html`<ol class="commands">${commands.map((command) => html`<li>${copyable(command)}</li>`)}</ol>
    <p class="faint">Only <code>harn init</code>, <code>harn transcripts keep</code> and a command with <code>--apply</code> or <code>--yes</code> write anything.
    ${commands.some((command) => command.endsWith(" --yes")) && "The recovery that --yes makes cannot be undone."}</p>`;
}

export function pastRuns({ runs = [] }: ProjectReport): Markup | false {
  const rows = runs.slice(0, RUNS_SHOWN).map(
    ({ run, at, undone, steps }) => html`<li><strong>${at.slice(0, 16).replace("T", " ")} UTC</strong>
      <code>${run}</code> ${undone && html`<span class="badge absent">undone</span>`}
      <span class="message">${firstFew(steps)}</span></li>`,
  );
  const more = runs.length > RUNS_SHOWN ? `It also has the ${runs.length - RUNS_SHOWN} before these. ` : "";
  return (
    runs.length > 0 &&
    html`<ul class="rows runs">${rows}</ul><p class="faint"><code>harn history</code> lists them in full. ${more}<code>harn undo</code> previews taking the latest back.</p>`
  );
}

/** The line that stands for a project among many. */
export function projectRow({ status, stores }: ProjectReport, name: string): Markup {
  const troubled = stores.filter((store) => store.status !== "ok");
  return html`${badge(status)} <strong>${name}</strong>
    <span class="faint">${troubled.map((store) => `${store.kind}: ${tally(store) || "unchecked"}`).join(" · ")}</span>`;
}
