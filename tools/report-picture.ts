// Takes the README's picture: the report on the demo project.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { join } from "node:path";
import { launchChromium } from "../test-support/browsers.js";

const root = join(import.meta.dirname, "..");
const scratch = fs.realpathSync(fs.mkdtempSync(join(os.tmpdir(), "harn-picture-")));
const project = join(scratch, "demo");
const env = { PATH: process.env.PATH, HOME: project };
const harn = (...args: string[]) =>
  spawnSync(process.execPath, [join(root, "apps/harn/bin/harn.cjs"), ...args], { env });

const browser = await launchChromium();
try {
  harn("demo", project, "--no-repair");
  harn("doctor", "--repo-root", project, "--html", join(scratch, "report.html"));
  const page = await browser.newPage({ viewport: { width: 1180, height: 900 } });
  await page.setContent(fs.readFileSync(join(scratch, "report.html"), "utf8").replaceAll(scratch, "~"));
  await page.screenshot({ path: join(root, "docs/report.png") });
} finally {
  await browser.close();
  fs.rmSync(scratch, { recursive: true });
}
