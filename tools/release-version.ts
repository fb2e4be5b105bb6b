// Turns the changesets into versions and changelogs.
import { execFileSync } from "node:child_process";
import readChangesets from "@changesets/read";
import writeChangeset from "@changesets/write";
import { manifestIn, ROOT, updateManifest } from "./workspaces.js";

const APP = "@ledger/harn";

// The app bundles the libraries and depends on none, so changesets alone would leave it with the old code.
for (const { summary, releases } of await readChangesets(ROOT))
  if (releases.some(({ type }) => type !== "none") && releases.every(({ name }) => name !== APP))
    await writeChangeset({ summary, releases: [{ name: APP, type: "patch" }] }, ROOT);

execFileSync("changeset", ["version"], { cwd: ROOT, stdio: "inherit" });

// A git install and the plugin go by the app's version.
const { version } = manifestIn(ROOT, "apps/harn/package.json");
for (const file of ["package.json", "plugin/.claude-plugin/plugin.json"]) updateManifest(file, { version });
