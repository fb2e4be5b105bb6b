import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { project, tempDir } from "../../../test-support/files.js";
import { lines, row } from "../../../test-support/records.js";
import { codesOn, demoProject, isFirefox, open, reportOf } from "./page.js";

let demo: string;
beforeAll(async () => {
  demo = await reportOf(await demoProject());
});

const styleOf = (page, selector, property) =>
  page
    .locator(selector)
    .first()
    .evaluate((node, name) => getComputedStyle(node)[name], property);

test("it shows each store, both rates, and the unmeasured as a hatched bar", async () => {
  const page = await open(demo);
  expect(await page.locator(".card .title").allTextContents()).toEqual([
    "sessions alert",
    "coordination alert",
    "checkpoints warn",
    "transcripts alert",
  ]);
  const rates = await page.locator("tr", { hasText: " rate" }).locator(".figure").allTextContents();
  expect(rates).toEqual(["46.2% 6/13", "60.0% 6/10", "53.8% 7/13", "40.0% 4/10"]);
  const width = async (selector) => (await page.locator(selector).first().boundingBox()).width;
  expect((await width("rect.unmeasured")) / (await width(".chart .bar"))).toBeCloseTo(2 / 13, 1);
  expect(await styleOf(page, "rect.unmeasured", "fill")).toContain("hatching");
});

test("a leak stands out in the grid, by its place, size and words", async () => {
  const page = await open(demo);
  expect(await page.locator(".session .label").allTextContents()).toEqual([
    "demo-reviewa review: 3 leaked",
    "demo-author3 contributed",
  ]);
  const height = async (mark) => (await page.locator(`.grid rect.${mark}`).first().boundingBox()).height;
  expect(await height("leaked")).toBeGreaterThan(2 * (await height("contributed")));
});

test("the keyboard alone filters findings, and opens one to its explanation and command", async () => {
  const page = await open(demo);
  const tabTo = async (selector) => {
    for (let presses = 0; presses < 40 && (await page.locator(`${selector}:focus`).count()) === 0; presses++)
      await page.keyboard.press("Tab");
  };
  await tabTo("a[data-store=sessions]");
  await page.keyboard.press("Enter");
  expect(await codesOn(page)).toEqual(["mirror_skipped", "glued", "schema_invalid", "schema_invalid"]);
  await tabTo("input");
  await page.keyboard.type("WHOLE record");
  expect(await codesOn(page)).toEqual(["glued"]);
  await tabTo("#list summary");
  await page.keyboard.press("Enter");
  expect(await page.locator("#list details").innerText()).toMatch(
    /--salvage.*harn sessions repair --salvage --repo-root/s,
  );
  expect(await page.locator("#list details").innerText()).not.toContain("harn transcripts");
});

// Playwright cannot set Firefox's colour scheme.
test.skipIf(isFirefox)("it follows the system's colours, and a button turns them round", async () => {
  const backgrounds = [];
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(demo, { colorScheme });
    backgrounds.push(await styleOf(page, "body", "backgroundColor"));
    await page.click("#theme");
    backgrounds.push(await styleOf(page, "body", "backgroundColor"));
  }
  const [light, dark] = ["rgb(246, 247, 249)", "rgb(20, 23, 28)"];
  expect(backgrounds).toEqual([light, dark, dark, light]);
});

test("record text stays text, secrets are masked, and nothing overflows a narrow screen", async () => {
  const markup = "</script><img src=x onerror=alert(1)>";
  const records = [markup, `ghp_${"a1".repeat(18)}`, "long".repeat(200)].map((id) => row({ session_id: id, waves: 3 }));
  const { root } = project(lines(...records), join(tempDir(), "<b>'\"&amp;"));
  for (const url of [demo, await reportOf({ cwd: root })]) {
    const page = await open(url, { viewport: { width: 320, height: 700 } });
    for (const summary of await page.locator("summary").all()) await summary.click();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(320);
    const spills = (selector) =>
      page.locator(selector).evaluateAll((all) => all.some((box) => box.scrollHeight > box.clientHeight + 1));
    expect(await spills(".charts, .card, .grid")).toBe(false);
    if (url === demo) continue;
    expect(await page.locator("img, b").count()).toBe(0);
    expect(await page.locator("#list").innerText()).toMatch(/<\/script><img src=x onerror=alert\(1\)>.*\[REDACTED\]/s);
    expect(await page.locator("h1").innerText()).toContain("<b>'\"&amp;");
  }
});

test("of 100,000 findings one page is in the document, and each can be found", async () => {
  const records = Array.from({ length: 100_000 }, (_, n) => row({ session_id: `s-${n}-x`, waves: 3 }));
  const page = await open(await reportOf({ cwd: project(`${records.join("\n")}\n`).root }));
  await page.click("#next");
  expect([await page.innerText("#count"), (await codesOn(page)).length]).toEqual(["51–100 of 100,000", 50]);
  await page.fill("input", "sessions.jsonl:8");
  expect(await page.innerText("#count")).toBe("1–1 of 1");
  await page.fill("input", "s-99998-x");
  expect(await page.locator("#list summary").allInnerTexts()).toEqual([
    expect.stringContaining("sessions.jsonl:99999"),
  ]);
});

test("many projects are listed worst first, and findings filter by project", async () => {
  const top = tempDir();
  project(lines(row()), join(top, "a-sound"));
  project(lines(row({ waves: 3 })), join(top, "b-invalid"));
  project(lines(row() + row()), join(top, "c-glued"));
  const page = await open(await reportOf({ cwd: top }, "--recursive"));
  expect(await page.locator(".project > summary strong").allTextContents()).toEqual([
    "c-glued",
    "b-invalid",
    "a-sound",
  ]);
  await page.selectOption("select[name=project]", "b-invalid");
  expect(await codesOn(page)).toEqual(["schema_invalid"]);
});
