import fs from "node:fs";
import { join } from "node:path";
import { validateSession } from "@ledger/ledger-schema";
import fc from "fast-check";
import { expect, test } from "vitest";
import { event, history, started, uuid } from "../../../test-support/events.js";
import { project, read, tempDir } from "../../../test-support/files.js";
import { damagedSession, lines, row, session } from "../../../test-support/records.js";
import { emitSession } from "../src/index.js";

const emit = (root, json, options = {}) => emitSession(json, { cwd: root, env: {}, ...options });

async function written(changes, { root, ledger } = project("")) {
  await emit(root, row(changes));
  return JSON.parse(read(ledger));
}

test("a record goes on one line with its values as they were spelled, and the ledger is created", async () => {
  const root = tempDir();
  const path = join(root, ".orchestrator/metrics/sessions.jsonl");
  const result = await emit(
    root,
    `{\r\n  "rate": 1.0,\n  "big": 12345678901234567890, "notes": "a  b",\n${row().slice(1)}\n`,
  );
  expect(result).toEqual({ action: "appended", path, session_id: session().session_id, schema_version: 2 });
  expect(read(path)).toBe(
    lines(`{"rate":1.0,"big":12345678901234567890,"notes":"a  b",${row({ schema_version: 2 }).slice(1)}`),
  );
});

test("it is never glued onto a torn line", async () => {
  const { root, ledger } = project('{"torn');
  await emit(root, row({ schema_version: 1 }));
  expect(read(ledger)).toBe(lines('{"torn', row({ schema_version: 1 })));
});

test("a rejected record lists all its faults, and not even a folder is made", async () => {
  const root = tempDir();
  const { violations } = await emit(root, row({ waves: 3, status: "done", total_agents: undefined }));
  expect(violations.map(({ path }) => path)).toEqual(["total_agents", "waves", "status"]);
  expect((await emit(root, "[]")).action).toBe("rejected");
  for (const text of ["", "{", row() + row()])
    await expect(emit(root, text)).rejects.toMatchObject({ code: "bad_argument" });
  expect(fs.readdirSync(root)).toEqual([]);
});

test("ended_at stands in for completed_at, or is flagged when they differ", async () => {
  const ended_at = "2026-04-07T18:00:00Z";
  expect(await written({ completed_at: undefined, ended_at, duration_ms: 5 })).toEqual(
    session({ completed_at: ended_at, ended_at, schema_version: 2 }),
  );
  expect(await written({ ended_at })).toEqual(session({ ended_at, _completed_at_conflict: true, schema_version: 2 }));
});

test("an end before the start is clamped, and kept", async () => {
  const early = "2026-04-07T15:00:00Z";
  expect(await written({ completed_at: early })).toMatchObject({
    completed_at: session().started_at,
    _clamped: true,
    _original_completed_at: early,
  });
});

test("wave aliases fill only absent keys", async () => {
  const wave = { wave: 1, role: "Build", agents_planned: 3, agents_started: 2, agent_count_started: null };
  expect((await written({ waves: [wave] })).waves).toEqual([{ ...wave, agent_count_planned: 3 }]);
});

test("the raw id and profile are added only where the events prove them", async () => {
  const label = { semantic_session_id: session().session_id };
  const during = (n) => [
    started(n, label, "16:00"),
    event(n, "session.shape_resolved", "16:05", { session_profile: "ultra" }),
  ];
  const identity = async (events, changes = {}) => {
    const record = await written(changes, history([], { "events.jsonl": events }));
    return [record.raw_session_id, record.session_profile];
  };
  expect(await identity([started(2, label, "08:00"), ...during(1)])).toEqual([uuid(1), "ultra"]);
  expect(await identity(during(1), { session_profile: "mine" })).toEqual([uuid(1), "mine"]);
  expect(await identity([...during(1), ...during(2)])).toEqual([undefined, undefined]);
  expect(await identity(during(1), { raw_session_id: uuid(3) })).toEqual([uuid(3), undefined]);
});

test("whatever it is given, the ledger gains one valid row or nothing", async () => {
  await fc.assert(
    fc.asyncProperty(damagedSession(), async (record) => {
      const { root, ledger } = project("");
      const { action } = await emit(root, JSON.stringify(record));
      if (validateSession(record).ok) expect(action).toBe("appended");
      const rows = read(ledger).split("\n").filter(Boolean);
      expect(rows.map((text) => validateSession(JSON.parse(text)).ok)).toEqual(action === "appended" ? [true] : []);
    }),
  );
});

test("nothing is appended to a UTF-16 ledger, or through a link out of the metrics folder", async () => {
  const { root, ledger } = project(Buffer.from(`\ufeff${row()}\n`, "utf16le"));
  const before = read(ledger);
  await expect(emit(root, row())).rejects.toThrow(/UTF-16/);
  fs.renameSync(ledger, join(root, "outside"));
  fs.symlinkSync(join(root, "outside"), ledger);
  await expect(emit(root, row())).rejects.toMatchObject({ code: "bad_target" });
  expect(read(ledger)).toBe(before);
});
