import { plural } from "@ledger/findings";
import type { ProjectReport, StoreReport } from "../model.js";
import { badge, html, type Markup } from "./markup.js";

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
    (store) => html`<li class="card ${store.status}">
      <p class="title"><strong>${store.kind}</strong> ${badge(store.status)}</p>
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

export function nextCommands({ next }: ProjectReport): Markup {
  return html`<ol class="commands">${next.map((command) => html`<li><code>${command}</code></li>`)}</ol>`;
}

/** The line that stands for a project among many. */
export function projectRow({ status, stores }: ProjectReport, name: string): Markup {
  const troubled = stores.filter((store) => store.status !== "ok");
  return html`${badge(status)} <strong>${name}</strong>
    <span class="faint">${troubled.map((store) => `${store.kind}: ${tally(store) || "unchecked"}`).join(" · ")}</span>`;
}
