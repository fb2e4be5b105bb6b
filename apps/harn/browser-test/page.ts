import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, inject, onTestFinished } from "vitest";
import { launchChromium, launchFirefox } from "../../../test-support/browsers.js";
import { tempDir } from "../../../test-support/files.js";
import { harn } from "../test/harn.js";

export const isFirefox = inject("browser") === "firefox";

let browser: Browser;
beforeAll(async () => {
  browser = await (isFirefox ? launchFirefox() : launchChromium());
});
afterAll(() => browser?.close());

export async function demoProject() {
  const cwd = join(tempDir(), "demo");
  await harn(["demo", cwd, "--no-repair"]);
  return { cwd, env: { CLAUDE_CONFIG_DIR: join(cwd, ".claude"), HOME: tempDir() } };
}

export async function reportOf(place, ...args) {
  const path = join(tempDir(), "report.html");
  await harn(["doctor", ...args, "--html", path], place);
  return pathToFileURL(path).href;
}

/** Any request but the page itself, and any error or dialog, fails the test. */
export async function open(url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
  const surprises = [];
  const isOwn = (address) => address.split("#")[0] === url || address === "data:,";
  page.on("request", (request) => isOwn(request.url()) || surprises.push(request.url()));
  page.on("console", (message) => surprises.push(message.text()));
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("dialog", (dialog) => surprises.push("dialog") && dialog.dismiss());
  onTestFinished(async () => {
    await page.close();
    expect(surprises).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export const codesOn = (page) => page.locator("#list .code").allTextContents();
