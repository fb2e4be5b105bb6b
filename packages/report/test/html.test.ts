import fc from "fast-check";
import { expect, test } from "vitest";
import { renderHtml, toSarif } from "../src/index.js";
import { finding, report, store } from "./reports.js";

const link = (session_id, verdict) => ({ slot: 0, session_id, agent: session_id, verdict, reason: session_id });

function everywhere(text) {
  const checkpoints = [{ id: text, created_at: null, links: [link(text, "contributed")] }];
  const findings = [finding({ subject: text, message: text, path: `/${text}`, command: text })];
  const made = report(store(findings, { summary: text, path: text, census: text, checkpoints }));
  return { ...made, projects: [{ ...made.projects[0], next: [text] }] };
}

test("no record text adds a tag or ends an attribute", () => {
  const tagsIn = (text) => renderHtml(everywhere(text), { env: {} }).match(/<[^\s>]*/g);
  const expected = tagsIn("plain");
  const piece = fc.constantFrom("</script>", "<!--", "<img src=x>", '"', "'", "&", "\u2028", "\ud800", "a");
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1 }), (pieces) => {
      expect(tagsIn(pieces.join(""))).toEqual(expected);
    }),
  );
});

const TOKEN = `ghp_${"Zq7".repeat(12)}`;

test.each([
  ["a token", TOKEN, "Zq7"],
  ["a token that was cut short", `not "${TOKEN.slice(0, 12)}…"`, "Zq7"],
  ["a token after a quoted line break", `not "a\\n${TOKEN}"`, "Zq7"],
  ["a key of fixed length, cut short", 'not "a\\tAKIAZQ7KX…"', "ZQ7"],
  ["a password in an address that was cut short", "https://me:hunter…", "hunter"],
  ["a variable's value", 'is correct"horse battery', "horse"],
  ["that value in quotes, cut short", 'not "correct\\"horse ba…"', "horse"],
])("%s is masked", (_, text, telltale) => {
  const options = { env: { DB_PASSWORD: 'correct"horse battery' } };
  for (const output of [renderHtml(everywhere(text), options), JSON.stringify(toSarif(everywhere(text), options))]) {
    expect(output).not.toContain(telltale);
    expect(output).toContain("REDACTED");
  }
});

test("the grid marks as leaked only what a finding calls a leak, and puts those rows first", () => {
  const links = [link("author", "contributed"), link("reviewer", "not-contributed"), link("idle", "not-contributed")];
  const leak = finding({ code: "leaked_link", subject: "idle", checkpoints: ["c1"] });
  const page = renderHtml(report(store([leak], { checkpoints: [{ id: "c1", created_at: null, links }] })), { env: {} });
  expect([...page.matchAll(/<code>(\w+)<\/code><small>(.*?)</g)].map(([, id, counts]) => `${id}: ${counts}`)).toEqual([
    "idle: 1 leaked",
    "author: 1 contributed",
    "reviewer: 1 listed as a reviewer",
  ]);
});
