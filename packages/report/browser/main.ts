import { browseFindings } from "./findings.js";

document.getElementById("theme")?.addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
});

const filters = document.querySelector<HTMLFormElement>("#filters");
if (filters) browseFindings(filters, JSON.parse(document.getElementById("data")?.textContent ?? ""));
