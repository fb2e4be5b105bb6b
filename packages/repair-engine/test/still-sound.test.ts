// Verification passes over the rows that were sound and have kept their bytes. It must pass over no other.
import { expect, test } from "vitest";
import { read, tempFile } from "../../../test-support/files.js";
import { lines, row } from "../../../test-support/records.js";
import { applyPacked } from "../src/engine/apply.js";
import { withRepairLock } from "../src/engine/lock.js";
import { planFor } from "../src/engine/plan.js";
import { sessionRules } from "../src/sessions/rules.js";
import { sessionScreen } from "../src/sessions/screen.js";

const LEDGER = lines(row({ waves: 3 }), ...Array(20).fill(row()), '{"session_id":"beyond repair"}', row());

async function applied(spoil) {
  const path = tempFile(LEDGER);
  const { ok, verification } = await withRepairLock(path, {}, async (file) => {
    const plan = await planFor(file, sessionRules, {});
    const spoilt = { ...plan, edits: spoil([...plan.edits]) };
    return applyPacked(file, spoilt, sessionRules, {}, { plan, screen: sessionScreen() });
  });
  const linesOf = (findings) => [...new Set(Array.from(findings, ({ line }) => line))];
  const { rows, findings, unexpected } = verification;
  return { ok, rows, found: linesOf(findings), unexpected: linesOf(unexpected), isOld: read(path) === LEDGER };
}

test.concurrent("every row is counted, and one that stays invalid is found again", async () => {
  expect(await applied((edits) => edits)).toEqual({ ok: true, rows: 23, found: [22], unexpected: [], isOld: false });
});

test.concurrent("a repair that was not written rolls back", async () => {
  expect(await applied(() => [])).toMatchObject({ ok: false, unexpected: [1], isOld: true });
});

test.concurrent("a sound row that one stray byte has spoilt rolls back", async () => {
  const start = LEDGER.lastIndexOf("session_type");
  const result = await applied((edits) => [...edits, { start, end: start + 1, text: "z" }]);
  expect(result).toMatchObject({ ok: false, unexpected: [23], isOld: true });
});
