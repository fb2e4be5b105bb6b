import { execFileSync } from "node:child_process";
import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { excerpt, explainSystemError, printable, shellCommand } from "../src/index.js";

test("printable leaves no control or direction character, and keeps JSON the same JSON", () => {
  fc.assert(
    fc.property(
      fc.string({ unit: "binary" }),
      fc.constantFrom("\x1b", "\x9b", "\u202e", "\x7f", "\n"),
      (text, control) => {
        expect(printable(text + control)).not.toMatch(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u);
        expect(JSON.parse(printable(JSON.stringify(text + control)))).toBe(text + control);
      },
    ),
  );
  expect(printable("naïve → 日本語 👩‍💻")).toBe("naïve → 日本語 👩‍💻");
});

test("a printed command gives a shell back the same words", () => {
  const words = ["plain", "a b", "it's", "$(echo no)", "`x`", "*", "~", "a\nb", "esc\x1b['\\", "é\u202e", "=x", ""];
  const command = shellCommand("printf", "%s\\0", ...words);
  expect(printable(command)).toBe(command);
  expect(execFileSync("bash", ["-c", command], { encoding: "utf8" }).split("\0").slice(0, -1)).toEqual(words);
});

test("an excerpt never ends in half a character", () => {
  expect(excerpt("ab😀cd", 4)).toBe("ab…");
  expect(excerpt("abcd", 4)).toBe("abcd");
});

test("a system error is put in words, and a bug is left as it is", async () => {
  const missing = await fs.promises.readFile("/no/such/file").catch((error) => error);
  expect(explainSystemError(missing, "read it")).toMatchObject({
    code: "not_found",
    message: "cannot read it: no such file or directory",
  });
  const bug = new TypeError("bug");
  expect(explainSystemError(bug, "read it")).toBe(bug);
});
