import fs from "node:fs";
import { expect, test } from "vitest";
import { read, tempFile } from "../../../test-support/files.js";
import { lines } from "../../../test-support/records.js";
import { applyPlan, checkFile, defineRules, planRepair, restoreFile } from "../src/index.js";

const defect = (fix = "safe") => ({ severity: "warn", fix, meaning: "wrong", remedy: "mended" });

/** Ids are numbers and unique, every call has its result, and drafts may be dropped on request. */
const rules = defineRules({
  name: "calls",
  liveWriter: "carry",
  defects: { text_id: defect(), repeat: defect(), unanswered: defect(), draft: defect("opt-in"), odd: defect("none") },
  checkRow: ({ value }) => [
    ...(typeof value.id === "string"
      ? [{ code: "text_id", fix: [{ op: "set", path: ["id"], value: Number(value.id) }] }]
      : []),
    ...(value.draft ? [{ code: "draft", fix: [{ op: "removeLine" }] }] : []),
    ...(value.odd ? [{ code: "odd" }] : []),
  ],
  checkFile() {
    const seen = new Set();
    const open = new Map();
    const problems = [];
    return {
      visit({ line, start, value }) {
        if (seen.has(value.id))
          problems.push({ row: { line, start }, code: "repeat", fix: [{ op: "set", path: ["id"], value: -line }] });
        if ("id" in value) seen.add(value.id);
        if (value.call) open.set(value.call, { line, start });
        open.delete(value.result);
      },
      finish: () => [
        ...problems,
        ...[...open].map(([result, row]) => ({
          row,
          code: "unanswered",
          fix: [{ op: "insertAfter", value: { result } }],
        })),
      ],
    };
  },
});

async function repaired(content, options = {}, ruleSet = rules) {
  const path = tempFile(content);
  const plan = JSON.parse(JSON.stringify(await planRepair(path, ruleSet, options)));
  const result = await applyPlan(plan, ruleSet);
  return { path, plan, result, text: read(path) };
}

test("a check reports line, whole-file and framing findings in line order", async () => {
  const path = tempFile(lines('{"call":"a"}', "junk", '{"id":"1","odd":true}'));
  const { ok, rows, findings } = await checkFile(path, rules);
  expect([ok, rows]).toEqual([false, 2]);
  expect(findings.map(({ line, code, fix }) => `${line} ${code} ${fix}`)).toEqual([
    "1 unanswered safe",
    "2 bad_line opt-in",
    "3 text_id safe",
    "3 odd none",
  ]);
});

test.concurrent("rules may edit, add and remove lines, and what is left is followed to its new line", async () => {
  const content = [
    '{"call":"é"}\r',
    '{"draft":true}',
    '{"draft":true}',
    '{"id":1}',
    '{"é":1.0,"id":"1","odd":true}',
    '{"call":"b"}',
  ].join("\n");
  const { path, plan, result, text } = await repaired(content, { optIn: ["draft"] });
  expect(text).toBe(
    lines(
      '{"call":"é"}\r',
      '{"result":"é"}\r',
      '{"id":1}',
      '{"é":1.0,"id":-5,"odd":true}',
      '{"call":"b"}',
      '{"result":"b"}',
    ),
  );
  expect(plan.remaining).toMatchObject([{ code: "odd", line: 5, lineAfter: 4 }]);
  expect(result.ok).toBe(true);
  expect((await planRepair(path, rules)).edits).toEqual([]);
  await restoreFile(path, rules, { apply: true });
  expect(read(path)).toBe(content);
});

test.concurrent("an opt-in fix waits to be asked for", async () => {
  const { text, plan } = await repaired(lines('{"id":"2","draft":true}'));
  expect([text, plan.remaining]).toMatchObject([lines('{"id":2,"draft":true}'), [{ code: "draft", fix: "opt-in" }]]);
});

test.concurrent("whole-file rules see salvaged records", async () => {
  const { text } = await repaired(lines('{"call":"a"}{"id":"3"}', '{"cut{"result":"a"}{"id":3}'), { salvage: true });
  expect(text).toBe(lines('{"call":"a"}', '{"id":3}', '{"result":"a"}', '{"id":-2}'));
});

test.concurrent("a line fix that does not cure its row is not made", async () => {
  const useless = {
    ...rules,
    checkRow: () => [{ code: "text_id", fix: [{ op: "set", path: ["tried"], value: true }] }],
  };
  const { text, plan } = await repaired(lines("{}"), {}, useless);
  expect([text, plan.remaining]).toMatchObject([lines("{}"), [{ code: "text_id", fix: "none" }]]);
});

test.concurrent("a whole-file fix that makes things worse is rolled back", async () => {
  const content = lines('{"id":1}', '{"id":1}', '{"id":-2}');
  const { text, result } = await repaired(content);
  expect(result).toMatchObject({ ok: false, verification: { unexpected: [{ line: 3, code: "repeat" }] } });
  expect(text).toBe(content);
});

test.concurrent("a plan outlives appends, even bad ones, but no other change", async () => {
  const path = tempFile(lines('{"id":"1"}'));
  const plan = await planRepair(path, rules);
  fs.appendFileSync(path, "junk\n");
  await expect(applyPlan(plan, { ...rules, liveWriter: "refuse" })).rejects.toMatchObject({ code: "live_writer" });
  await expect(applyPlan(plan, { ...rules, name: "other" })).rejects.toMatchObject({ code: "bad_argument" });
  await expect(applyPlan({ ...plan, version: 2 }, rules)).rejects.toMatchObject({ code: "bad_argument" });
  expect(await applyPlan(plan, rules)).toMatchObject({ ok: true, carriedBytes: 5 });
  await expect(applyPlan(plan, rules)).rejects.toMatchObject({ code: "file_changed" });
  expect(read(path)).toBe(lines('{"id":1}', "junk"));
});

test("progress is reported, and a signal stops the run", async () => {
  const path = tempFile('{"n":"0123456"}\n'.repeat(200_000));
  const steps = [];
  await checkFile(path, rules, { onProgress: (progress) => steps.push(progress) });
  expect([steps.length, steps.at(-1)]).toEqual([4, { phase: "read", done: 3_200_000, total: 3_200_000 }]);

  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await expect(planRepair(path, rules, options)).rejects.toMatchObject({ name: "AbortError" });
});

test.concurrent("a plan that only adds a last line is not applied twice", async () => {
  const { path, plan, text } = await repaired(lines('{"call":"a"}'));
  await expect(applyPlan(plan, rules)).rejects.toMatchObject({ code: "file_changed" });
  expect(read(path)).toBe(text);
});

test.each([
  ["a code that is not in the table", { checkRow: () => [{ code: "unheard_of" }] }],
  ["an async rule", { checkRow: async () => [] }],
  ["an unknown op", { checkRow: () => [{ code: "text_id", fix: [{ op: "put" }] }] }],
  ["no liveWriter", { liveWriter: undefined }],
])("%s is the rules' fault", async (_, mistake) => {
  await expect(repaired("{}\n", {}, { ...rules, ...mistake })).rejects.toMatchObject({ code: "bad_rule" });
});

test("an unknown opt-in code is refused", async () => {
  await expect(repaired("{}\n", { optIn: ["drafts"] })).rejects.toMatchObject({ code: "bad_argument" });
});

test("a splice replaces a stretch of the row's text, counted in characters", async () => {
  const spelling = defineRules({
    name: "spelling",
    liveWriter: "refuse",
    defects: { escape: defect() },
    checkRow({ text }) {
      const start = text.indexOf("\\u0041");
      return start < 0 ? [] : [{ code: "escape", fix: [{ op: "splice", start, end: start + 6, text: "A" }] }];
    },
  });
  expect((await repaired('{"é😀": "\\u0041", "n":1.0}\r\n', {}, spelling)).text).toBe('{"é😀": "A", "n":1.0}\r\n');
});
