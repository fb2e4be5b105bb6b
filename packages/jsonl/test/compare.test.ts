import fc from "fast-check";
import { expect, test } from "vitest";
import { sameLines } from "../src/read/compare.js";

const whole = (text) => {
  const content = Buffer.from(text);
  return { file: { path: "", fd: -1, content }, size: content.length };
};

async function named(before, after) {
  const lines = [];
  await sameLines(whole(before.join("\n")), whole(after.join("\n")), (line) => lines.push(line));
  return lines;
}

const sameIn = (before, after) =>
  after
    .slice(0, -1)
    .flatMap((text, at) => (text[0] === "{" && text === before[at] && at + 1 < before.length ? at + 1 : []));
const short = fc.constantFrom("{a}", "{b}", "{a}\r", "{a", "", "x", "{é}");

test("in small files, exactly the lines that are the same objects are named", () =>
  fc.assert(
    fc.asyncProperty(fc.array(short), fc.array(short), async (before, after) => {
      expect(await named(before, after)).toEqual(sameIn(before, after));
    }),
  ));

test("across chunks, no line is named wrongly, and only one is missed at each chunk's end", () => {
  const line = fc.oneof(
    short,
    fc.constantFrom(300_000, 1_048_574, 1_048_575, 2_200_000).map((count) => "{".repeat(count)),
  );
  const pair = fc.oneof(
    line.map((same) => [same, same]),
    fc.tuple(line, line),
  );
  return fc.assert(
    fc.asyncProperty(fc.array(pair), async (pairs) => {
      const [before, after] = [0, 1].map((side) => pairs.map((each) => each[side]));
      const [lines, same] = [await named(before, after), sameIn(before, after)];
      expect(same).toEqual(expect.arrayContaining(lines));
      expect(same.length - lines.length).toBeLessThanOrEqual(after.join("\n").length >> 20);
    }),
    { numRuns: 60 },
  );
});
