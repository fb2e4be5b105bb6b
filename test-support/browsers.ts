import fs from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

/** The browser that the variable names, else the first of these on PATH. */
function installed(variable: string, names: string[]) {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const path = process.env[variable] ?? onPath.find((each) => fs.existsSync(each));
  if (!path) throw new Error(`This needs ${names[0]}: install it, or set ${variable} to its path.`);
  return path;
}

export function launchChromium() {
  const executablePath = installed("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  const offline = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--no-first-run", ...offline] });
}

/** This channel drives an ordinary Firefox, and not Playwright's own build. */
export function launchFirefox() {
  return firefox.launch({ channel: "moz-firefox", executablePath: installed("FIREFOX", ["firefox", "firefox-esr"]) });
}
