// Writes the pages that come from the code. With --check, fails if one is out of date.
import fs from "node:fs";
import { join } from "node:path";
import { apiPage } from "./pages/api.js";
import { commandsPage } from "./pages/commands.js";
import { defectsPage } from "./pages/defects.js";
import { pluginHooks } from "./pages/plugin-hooks.js";

const root = join(import.meta.dirname, "..");
const pages = new Map([
  ["docs/defects.md", defectsPage()],
  ["docs/commands.md", commandsPage()],
  ["plugin/hooks/hooks.json", pluginHooks()],
]);
for (const name of fs.readdirSync(join(root, "packages")))
  pages.set(`api/${name}.md`, apiPage(join(root, "packages", name)));

for (const [name, text] of pages) {
  const path = join(root, name);
  if (!process.argv.includes("--check")) {
    fs.writeFileSync(path, text);
  } else if (!fs.existsSync(path) || fs.readFileSync(path, "utf8") !== text) {
    console.error(
      `${name} differs from the code. Run \`pnpm docs:generate\`, and see in its diff that no caller breaks.`,
    );
    process.exitCode = 1;
  }
}
