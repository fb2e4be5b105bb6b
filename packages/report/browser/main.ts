import { browseFindings } from "./findings.js";

document.getElementById("theme")?.addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
});

// Where the browser keeps the clipboard to itself, the command is at least selected.
document.addEventListener("click", async ({ target }) => {
  const command = target instanceof HTMLElement && target.matches(".copy") ? target.previousElementSibling : null;
  if (!command || !(target instanceof HTMLElement)) return;
  getSelection()?.selectAllChildren(command);
  const copying = navigator.clipboard?.writeText(command.textContent ?? "").then(
    () => true,
    () => false,
  );
  target.textContent = (await copying) ? "Copied" : "Selected";
  setTimeout(() => target.replaceChildren("Copy"), 2000);
});

const filters = document.querySelector<HTMLFormElement>("#filters");
if (filters) browseFindings(filters, JSON.parse(document.getElementById("data")?.textContent ?? ""));
