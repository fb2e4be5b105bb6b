// Opens a report in Chromium, searches it, and prints how many findings are left.
import { pathToFileURL } from "node:url";
import { launchChromium } from "../test-support/browsers.js";

const [path = "", search = ""] = process.argv.slice(2);
const browser = await launchChromium();
const page = await browser.newPage();
await page.goto(pathToFileURL(path).href);
await page.fill("input", search);
console.log(await page.innerText("#count"));
await browser.close();
