import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { tempFile } from "../../../test-support/files.js";
import { scanRows, withFile } from "../src/index.js";

const hasId = (value) => "id" in value;

async function scan(content, options = { isRecord: hasId }) {
  const rows = [];
  const damage = [];
  const path = tempFile(content);
  // An old file is not waited for, as one with an append under way is.
  fs.utimesSync(path, 1, 1);
  const visitor = { row: (row) => rows.push(row), damage: (found) => damage.push(found) };
  const totals = await withFile(path, (file) => scanRows(file, visitor, options));
  const recovered = damage.flatMap(({ records }) => records.map(({ value }) => value));
  return { rows, damage, recovered, totals };
}

const bytes = (text) => Buffer.from(text, "latin1");
const nested = (depth) => `{"id":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;

test("BOM, CRLF, blank lines and no final newline change nothing but line numbers", async () => {
  const { rows, damage } = await scan('\ufeff{"id":1}\r\n\r\n \t\n{"id":"é"}\r\n{"id":3}');
  expect(rows.map(({ line, value }) => [line, value.id])).toEqual([
    [1, 1],
    [4, "é"],
    [5, 3],
  ]);
  expect(damage).toEqual([]);
});

test.each(["", "\n", "\ufeff"])("%j holds nothing", async (content) => {
  expect((await scan(content)).totals).toMatchObject({ rows: 0, unreadableLines: 0 });
});

describe("an unreadable line names its cause, and hides neither neighbour", () => {
  test.each([
    ["glued", '{"id":1}{"id":2}', [1, 2]],
    ["glued", '{"id":1}\r{"id":2}', [1, 2]],
    ["glued", '{"id":1,"note":"cut{"id":2}', [2]],
    ["glued", '{"id":1,"n":12{"id":2}', [2]],
    ["glued", '{"id":1,"list":[{"id":9},{"id":2}', [2]],
    ["glued", '{"id":1}{"id":2,"cut', [1]],
    ["glued", '{"id":1,"previous":{"id":9}{"id":2}', [2]],
    ["not_utf8", '{\0"\0i\0d\0"\0:\x001\0}\0', []],
    ["glued", '{"id":"\xe9"}{"id":2}', [2]],
    ["nul", '\0\0\0{"id":1}', [1]],
    ["nul", '{"id":1,"a\0\0\0{"id":2}\0', [2]],
    ["nul", '\0\0{"wave":2}]}', []],
    ["conflict_marker", "<<<<<<< HEAD", []],
    ["conflict_marker", "=======\r", []],
    ["conflict_marker", "||||||| base", []],
    ["conflict_marker", ">>>>>>> topic", []],
    ["multiline_record", '{\n  "id": 1,\n\n  "list": [\n    {"id": 9}\n  ]\n}', [1]],
    ["multiline_record", '[\n{"id":1},\n{"id":2}\n]', [1, 2]],
    ["multiline_record", '{\r\n"id":1\r\n}{\r\n"id":2\r\n}\r', [1, 2]],
    ["multiline_record", '{"id":1,"cut{\n"id":2\n}', [2]],
    ["not_utf8", '{"id":"caf\xe9"}', []],
    ["bad_line", '{"id":1,"list":[', []],
    ["bad_line", '{"id":1,}', []],
    ["bad_line", '{"id":1,"inner":{"id":9},"cut', []],
    ["bad_line", '[{"id":1},{"id":2}]', [1, 2]],
    ["bad_line", '\xef\xbb\xbf{"id":1}', [1]],
    ["bad_line", "null", []],
    ["bad_line", "hello {} there", []],
    ["bad_line", nested(513), []],
  ])("%s: %j", async (cause, text, ids) => {
    const content = `{"id":"before"}\n${text}\n{"id":"after"}\n`;
    const { rows, damage, recovered } = await scan(bytes(content));
    expect(damage.map((found) => [found.line, found.cause])).toEqual([[2, cause]]);
    expect(recovered.map(({ id }) => id)).toEqual(ids);
    expect(rows.map(({ line, value }) => [line, value.id])).toEqual([
      [1, "before"],
      [text.split("\n").length + 2, "after"],
    ]);
  });
});

test.each(['{"id":1,"to', '{"id":"caf\xc3', '{"id":1,"parent":{"id":9}'])(
  "torn_tail: %j yields no record",
  async (tail) => {
    const { damage, recovered } = await scan(bytes(`{"id":0}\n${tail}`));
    expect(damage).toMatchObject([{ line: 2, cause: "torn_tail" }]);
    expect(recovered).toEqual([]);
  },
);

test("the parts of a torn formatted record are not taken for records", async () => {
  const text = JSON.stringify({ id: 1, waves: [{ wave: 1 }, { wave: 2 }], more: true }, null, 2);
  expect((await scan(text.slice(0, -8))).recovered).toEqual([]);
  expect((await scan(text.slice(0, -8), {})).recovered).toEqual([]);
});

test("without a record test, only what cannot be a nested value is recovered", async () => {
  const { recovered } = await scan('{"a":"cut{"b":1}\n{"a":{"c":1}\n', {});
  expect(recovered).toEqual([{ b: 1 }]);
});

test("the limits are inclusive, and what lies beyond them is refused", async () => {
  const ofLength = (length) => `{"id":"${"x".repeat(length - 9)}"}`;
  const content = [nested(512), ofLength(64 << 20), ofLength((64 << 20) + 1), "[".repeat(1 << 22), '{"id":1}', ""];
  const { rows, damage } = await scan(content.join("\n"));
  expect(rows.map(({ line }) => line)).toEqual([1, 2, 5]);
  expect(damage.map(({ line, cause }) => [line, cause])).toEqual([
    [3, "line_too_long"],
    [4, "bad_line"],
  ]);
});

test("spans are exact across chunk boundaries, whatever the characters", async () => {
  const texts = Array.from({ length: 9000 }, (_, id) =>
    JSON.stringify({ id, pad: (id % 900 ? "x" : "é😀").repeat(id % 701) }),
  );
  const content = Buffer.from(texts.join("\n"));
  const seen = [];
  const visitor = {
    row: ({ start, end, text }) => seen.push([content.toString("utf8", start, end), text]),
    damage() {},
  };
  await withFile(tempFile(content), (file) => scanRows(file, visitor));
  expect(seen).toEqual(texts.map((text) => [text, text]));
});

test("of whole and torn writes in any order, exactly the whole ones are found", async () => {
  const record = fc.record({
    note: fc.string({ unit: fc.constantFrom(...'{}[]"\\:,é ') }),
    list: fc.array(fc.record({ n: fc.nat() })),
  });
  const cut = fc.option(fc.double({ min: 0, max: 1, noNaN: true }));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(record, cut, fc.boolean()), { maxLength: 8 }), async (writes) => {
      const whole = [];
      const parts = writes.map(([fields, at, withBreak], id) => {
        const text = Buffer.from(JSON.stringify({ id, ...fields }));
        if (at !== null) return text.subarray(0, 1 + Math.floor(at * (text.length - 2)));
        whole.push(id);
        return withBreak || writes[id - 1]?.[1] != null ? Buffer.concat([text, Buffer.from("\n")]) : text;
      });
      const found = [];
      const visitor = {
        row: ({ value }) => found.push(value.id),
        damage: ({ records }) => found.push(...records.map(({ value }) => value.id)),
      };
      const path = tempFile(Buffer.concat([...parts, Buffer.from("\n")]));
      await withFile(path, (file) => scanRows(file, visitor, { isRecord: hasId }));
      expect(found).toEqual(whole);
    }),
  );
});
