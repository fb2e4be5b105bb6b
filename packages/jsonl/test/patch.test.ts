import fc from "fast-check";
import { expect, test } from "vitest";
import { applySplices, patchJson } from "../src/index.js";

const patched = (text, ...edits) => applySplices(text, patchJson(text, edits).splices);
const set = (path, value) => ({ op: "set", path, value });
const remove = (...path) => ({ op: "delete", path });

test("everything but the edited value keeps its spelling", () => {
  const text = ' { "big" : 12345678901234567890, "r":1.0 ,"n":null, "s":"\\u00e9 }" } \r';
  expect(patched(text, set(["n"], 1), { op: "copy", path: ["kept"], from: ["big"] })).toBe(
    ' { "big" : 12345678901234567890, "r":1.0 ,"n":1, "s":"\\u00e9 }","kept":12345678901234567890 } \r',
  );
});

test("of duplicate keys, the last is set and all are deleted", () => {
  expect(patched('{"a":1,"\\u0061":2}', set(["a"], 3))).toBe('{"a":1,"\\u0061":3}');
  expect(patched('{"a":{"x":1},"a":{"x":2}}', set(["a", "x"], 3))).toBe('{"a":{"x":1},"a":{"x":3}}');
  expect(patched('{"a":1,"b":2,"a":3}', remove("a"))).toBe('{"b":2}');
});

test("it reports each field before and after, and leaves out what did not change", () => {
  expect(
    patchJson('{"a":1.0,"b":2,"c":3}', [set(["a"], 5), set(["b"], 2), remove("c"), set(["d"], [])]).fields,
  ).toEqual([
    { path: ["a"], before: "1.0", after: "5" },
    { path: ["c"], before: "3", after: null },
    { path: ["d"], before: null, after: "[]" },
  ]);
});

test.each([
  [[set(["missing", "x"], 1)]],
  [[set(["a", "key"], 1)]],
  [[set(["a", 5], 1)]],
  [[set([], 1)]],
  [[set(["b"], { amount: Number.NaN })]],
  [[set(["b"], undefined)]],
  [[set(["b"], 1), set(["b"], 2)]],
  [[set(["a"], 1), set(["a", 0], 2)]],
  [[{ op: "copy", path: ["b"], from: ["missing"] }]],
])("an impossible edit is refused: %j", (edits) => {
  expect(() => patchJson('{"a":[1]}', edits)).toThrow(expect.objectContaining({ code: "bad_rule" }));
});

test("patching the text agrees with editing the value", () => {
  const key = fc.constantFrom("a", "b", 'c"', "d\\", "é");
  const value = fc.jsonValue({ maxDepth: 2 }).map((json) => JSON.parse(JSON.stringify(json)));
  const changes = fc.dictionary(key, fc.option(value, { nil: undefined }));
  const record = fc.record({ top: fc.dictionary(key, value), inner: fc.dictionary(key, value), list: fc.array(value) });
  fc.assert(
    fc.property(record, changes, changes, fc.uniqueArray(fc.nat(4)), fc.nat(2), (parts, top, inner, drops, indent) => {
      const toEdits = (prefix, wanted) =>
        Object.entries(wanted).map(([name, to]) =>
          to === undefined ? remove(...prefix, name) : set([...prefix, name], to),
        );
      const text = JSON.stringify({ ...parts.top, inner: parts.inner, list: parts.list }, null, indent);
      const edits = [...toEdits([], top), ...toEdits(["inner"], inner), ...drops.map((index) => remove("list", index))];
      const list = parts.list.filter((_, index) => !drops.includes(index));
      const expected = { ...parts.top, inner: { ...parts.inner, ...inner }, list, ...top };
      expect(JSON.stringify(JSON.parse(patched(text, ...edits)))).toBe(JSON.stringify(expected));
    }),
  );
});
