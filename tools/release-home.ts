// Writes the repository's address into every package. npm refuses provenance for a package that names another.
import { execFileSync } from "node:child_process";
import { ROOT, updateManifest, WORKSPACES } from "./workspaces.js";

const origin = execFileSync("git", ["config", "--default=", "remote.origin.url"], { cwd: ROOT, encoding: "utf8" });
// A remote's address may hold a token, so only its host and path are taken.
const [, host, path] =
  /^(?:https:\/\/|ssh:\/\/|(?=git@))(?:[^@/]*@)?([^:/]+)[:/](.+?)(?:\.git)?\/?$/.exec(origin.trim()) ?? [];
if (!host) {
  console.error("The git remote `origin` must be the repository's public address, which the packages will name.");
  process.exit(1);
}

const home = `https://${host}/${path}`;
for (const directory of WORKSPACES)
  updateManifest(`${directory}/package.json`, {
    repository: { type: "git", url: `git+${home}.git`, directory },
    homepage: directory.startsWith("apps/") ? `${home}#readme` : `${home}/tree/main/${directory}#readme`,
    bugs: { url: `${home}/issues` },
  });
