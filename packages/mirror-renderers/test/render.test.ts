import { validateSession } from "@ledger/ledger-schema";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { damagedSession, session } from "../../../test-support/records.js";
import { formatNote, toNoteModel } from "../src/index.js";

const SHAPES = {
  v1: {},
  v2: {
    total_agents: undefined,
    total_waves: undefined,
    total_files_changed: undefined,
    agent_summary: undefined,
    files_changed: 9,
  },
  v3: { waves: 3 },
};

function render(changes) {
  const result = toNoteModel(session(changes));
  if (!result.ok) throw new Error(result.error);
  return formatNote(result.model, { namespace: "app" });
}

test("a V1 note", () => {
  const waves = [
    { wave: 1, role: "Build", agents: ["a", "b"], files_changed: 0, quality_check: "pass" },
    { wave: 2, role: "Test", agents_planned: 4 },
  ];
  const effectiveness = { planned_issues: 4, completed_issues: 3, carryover: 0, completion_rate: 0.756 };
  expect(render({ platform: "claude", duration_seconds: 5400, waves, effectiveness })).toBe(`---
id: main-2026-04-07-deep-1
type: session
title: "Session 2026-04-07 — deep"
status: verified
created: 2026-04-07
updated: 2026-04-07
tags: [session/deep, status/verified]
source-repo: app
_generator: session-orchestrator-vault-mirror@1
---

# Session main-2026-04-07-deep-1

- **Type:** deep · **Platform:** claude
- **Duration:** 90m (2026-04-07T16:00:00Z → 2026-04-07T17:30:00Z)
- **Waves:** 1 · **Agents:** 3 · **Files changed:** 4
- **Effectiveness:** planned=4, completed=3, carryover=0, emergent=n/a, rate=76%

## Wave breakdown

| Wave | Role | Agents | Files | Quality |
|------|------|--------|-------|---------|
| 1 | Build | 2 | 0 | pass |
| 2 | Test | 4 planned | ? | ? |

## Agent summary

- Complete: 2 · Partial: 1 · Failed: 0 · Spiral: 0
`);
});

test("V2 sums its waves only where every wave has the figure", () => {
  const waves = [
    { wave: 1, role: "Build", agents: 2, dispatch: "parallel", duration_s: 30, agents_done: 2, agents_failed: 0 },
    { wave: 2, role: "Test", agents: 1, agents_done: 1 },
  ];
  const note = render({ ...SHAPES.v2, waves, issues_closed: [1, 2], planned_issues: [7, 8, 9], notes: "Done." });
  for (const part of [
    "- **Waves:** 2 · **Agents:** 3 · **Files changed:** 9\n- **Effectiveness:** planned=3, carryover=n/a, rate=n/a",
    "- **Issues closed:** 1, 2\n- **Issues created:** —",
    "| 1 | Build | 2 | parallel | 30s | 2/?/0 |\n| 2 | Test | 1 | ? | ? | 1/?/? |",
    "- Complete: 3 · Partial: n/a · Failed: n/a\n\n## Notes\n\nDone.\n",
  ]) {
    expect(note).toContain(part);
  }
});

test("an empty list of planned issues does not hide a stated count", () => {
  expect(render({ waves: 1, planned_issues: [], effectiveness: { planned_issues: 3 } })).toContain("planned=3");
});

test("V3 reads the older field names, and does not count absent waves as none", () => {
  const older = { session_type: undefined, mode: "feature", completed_at: undefined, ended_at: "2026-04-08T01:00:00Z" };
  const figures = { commits: 11, duration_minutes: 12, tests_added: 0, follow_ups_filed: [5], status: "unresolved" };
  const note = render({ ...older, ...figures, waves: undefined, total_waves: undefined });
  for (const part of [
    "status: draft\ncreated: 2026-04-07\nupdated: 2026-04-08\ntags: [session/feature, status/draft]",
    "12m (",
    "- **Waves:** n/a · **Agents:** n/a · **Commits:** 11",
    "- **Tests:** +0",
    "- **Follow-ups filed:** #5",
  ]) {
    expect(note).toContain(part);
  }
  expect(render({ waves: 0, tests_total_pre: 5, tests_total_post: 9 })).toMatch(/Waves:\*\* 0 .*Tests:\*\* 5 → 9/s);
});

describe.each(Object.entries(SHAPES))("effectiveness in %s", (shape, base) => {
  const line = (effectiveness) => /Effectiveness:\*\* (.*)/.exec(render({ ...base, effectiveness }))[1];

  test.each([undefined, null, {}, { carryover: null }])("%j is unknown", (effectiveness) => {
    expect(line(effectiveness)).toMatch(/^(\w+=n\/a(, |$))+$/);
  });

  test("a measured zero stays 0", () => {
    const zeros = { planned_issues: 0, completed: 0, carryover: 0, emergent: 0, completion_rate: 0 };
    expect(line(zeros)).toMatch(/^(\w+=0, )+rate=0%$/);
  });

  test.each([[[]], ["good"], [0], [false]])("%j fails", (effectiveness) => {
    expect(toNoteModel(session({ ...base, effectiveness }))).toMatchObject({ ok: false, shape });
  });
});

test("a flagged placeholder is n/a, and its measured neighbours are not", () => {
  const flags = ["completed_at", "total_agents", "waves", "agent_summary.spiral"];
  const note = render({ total_agents: 0, waves: [], _backfill_incomplete_fields: flags });
  expect(note).toContain("(2026-04-07T16:00:00Z → n/a)\n- **Waves:** 1 · **Agents:** n/a · **Files changed:** 4");
  expect(note).toContain("| n/a | n/a | n/a | n/a | n/a |");
  expect(note).toContain("Failed: 0 · Spiral: n/a");
  expect(render({ _backfill_incomplete_fields: ["agent_summary", "waves[].wave"] })).toMatch(
    /\| n\/a \| Build .*Complete: n\/a/s,
  );
});

test("a record that validates renders, and formatting never fails or leaks a JavaScript value", () => {
  const shapes = new Set();
  fc.assert(
    fc.property(damagedSession(), (record) => {
      const result = toNoteModel(record);
      if (validateSession(record).ok) expect(result.ok).toBe(true);
      if (!result.ok) return;
      shapes.add(result.model.shape);
      expect(formatNote(result.model, { namespace: "app" })).not.toMatch(/undefined|\[object|NaN/);
    }),
    { numRuns: 5000 },
  );
  expect([...shapes].sort()).toEqual(["v1", "v2", "v3"]);
});

test("record text stays text", () => {
  const pieces = [
    "<script>",
    "<!--",
    "&lt;",
    "|",
    "\\",
    "\n",
    "\r",
    "\n\n",
    "---",
    "===",
    "# ",
    "#tag",
    "- ",
    "1. ",
    "    ",
    "> ",
    "`",
    "```",
    "~~~",
    "**",
    "_",
    "![a](b)",
    "[[x]]",
    '"',
    ": ",
    "no",
    "007",
    "\x1b",
    "\u2028",
    "a",
  ];
  const hostile = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((parts) => parts.join(""));
  const markdown = new MarkdownIt({ html: true });
  const structureOf = (body) => {
    const tokens = markdown.parse(body, {}).flatMap((token) => [token, ...(token.children ?? [])]);
    return tokens.map(({ type }) => type).filter((type) => !/^(text|inline|softbreak|paragraph)/.test(type));
  };
  const noteWith = (base, text) => {
    const fields = {
      session_id: text,
      session_type: text,
      started_at: text,
      branch: text,
      platform: text,
      notes: `${text}\nz`,
    };
    const waves = base.waves ?? [{ wave: text, role: text, dispatch: text, quality: { text } }];
    return /^---\n(.*?)\n---\n(.*)$/s.exec(render({ ...base, ...fields, waves, issues_closed: [text] })).slice(1);
  };
  fc.assert(
    fc.property(fc.constantFrom(...Object.values(SHAPES)), hostile, (base, text) => {
      const [front, body] = noteWith(base, text);
      expect(structureOf(body)).toEqual(structureOf(noteWith(base, "x")[1]));
      expect(front + body).not.toMatch(/[<\p{Cc}](?<!\n)/u);
      for (const version of ["1.1", "1.2"]) {
        const properties = parse(front, { version });
        expect(Object.keys(properties)).toHaveLength(9);
        expect(properties).toMatchObject({ id: expect.any(String), title: `Session ${text.slice(0, 10)} — ${text}` });
      }
    }),
    { numRuns: 1000 },
  );
  expect(markdown.render(render({ waves: [{ wave: 1, role: "a|b \\ *c* <d> R&D_x" }] }))).toContain(
    "<td>a|b \\ *c* &lt;d&gt; R&amp;D_x</td>",
  );
});
