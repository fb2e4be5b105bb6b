import fc from "fast-check";
import { expect, test } from "vitest";
import { PackedList } from "../src/engine/packed-list.js";

const long = fc
  .tuple(fc.string({ unit: "binary" }), fc.nat(9000))
  .map(([text, times]) => `${text}\ud83d`.repeat(times));
const item = fc.oneof(long, fc.record({ line: fc.nat(), text: long }, { noNullPrototype: true }));

test("a packed list gives back what went in, each time that it is read", () => {
  fc.assert(
    fc.property(fc.array(item), fc.nat(4), (items, loose) => {
      const list = new PackedList(loose);
      for (const each of items) list.push(each);
      expect([list.length, [...list], [...list]]).toEqual([items.length, items, items]);
    }),
  );
});
