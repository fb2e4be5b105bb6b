import { createHash, createHmac, hkdfSync } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { read, snapshot, tempDir, write } from "../../../test-support/files.js";
import { canonical } from "../src/harnery/rows.js";
import { coordinationStore, createEpoch } from "../src/index.js";
import { commandsIn } from "./project.js";

const digestOf = (value) => `sha256:${createHash("sha256").update(canonical(value)).digest("hex")}`;

/** A ledger in Harnery's format with one session, `s`, and then these rows. */
function harnery(more = [], schema_digest = "sha256:682272a3") {
  const made = commandsIn(tempDir());
  const key = hkdfSync("sha256", Buffer.alloc(32), "pep", "harnery:v3:root\0root", 32);
  const session_id = `sid_${createHmac("sha256", Buffer.from(key)).update("harnery:v3:native-id\0claude-code.session\0s").digest("hex")}`;
  let sequence = 0;
  const row = (event_type, payload = {}, changes = {}) => ({
    contract: { name: "harnery.event", major: 3, schema_digest },
    event_id: `evt_${++sequence}`,
    event_type,
    payload,
    time: { observed_at: "2026-01-01T00:00:00.000Z", clock_id: "clk", skew: "normal", monotonic_ns: "5" },
    producer: { producer_id: "p", boot_id: "b", sequence },
    scope: { root_id: "root", instance_id: "inst_s", session_id, generation_id: "gen" },
    links: { caused_by: [] },
    provenance: { attribution: { state: "verified" } },
    ...changes,
  });
  const profile = { privacy_key_epoch: "pep" };
  const genesis = {
    profile,
    event: row("ledger.genesis", { genesis_id: "g", genesis_profile_digest: digestOf(profile) }),
  };
  const activation = { genesis_id: "g", candidate_manifest_digest: digestOf(genesis), event: row("ledger.activated") };
  const start = row("session.started", {
    runtime_attestation: { adapter: { state: "observed", value: { id: "claude-code" } } },
  });
  const rows = [genesis.event, activation.event, start, ...more.map((args) => row(...args))];
  const folder = join(made.home, "ledgers/v3");
  write(join(folder, "genesis.json"), canonical(genesis));
  write(join(folder, "activation.json"), canonical(activation));
  write(
    join(made.home, "private/fingerprint-keys.json"),
    JSON.stringify({ epochs: [{ epoch_id: "pep", key_base64url: "A".repeat(43) }] }),
  );
  return {
    ...made,
    ledger: write(join(folder, "active.ndjson"), rows.map((value) => `${canonical(value)}\n`).join("")),
  };
}

test("Harnery's ledger is read and its cache rebuilt, but never added to, replaced or recovered", async () => {
  const { root, home, hook, heal, whoami, recover } = harnery([["wait.started", { wait_id: "w" }]]);
  const before = snapshot(join(home, "ledgers"));
  await hook("new", "SessionStart");
  expect((await createEpoch(root)).action).toBe("harnery");
  await expect(heal("new")).rejects.toThrow("never writes");
  await expect(recover("ticket")).rejects.toThrow("--package harnery");
  const { after } = (await heal("s")).rows[0];
  write(join(home, "active/s.json"), JSON.stringify({ ...after, task: "Only here" }));
  await heal("s");
  expect(await whoami("s")).toMatchObject({ activity: "needs_input", task: "Only here" });
  expect(snapshot(join(home, "ledgers"))).toEqual(before);
});

test("an untested schema is labelled, and gets no cache", async () => {
  const { heal, status, whoami } = harnery([], "sha256:60313a3b");
  expect(await status()).toMatchObject({
    state: "active",
    schema: { tested: false },
    findings: [{ code: "ledger_schema_untested" }],
  });
  expect((await whoami("s")).note).toContain("unverified");
  await expect(heal("s")).rejects.toThrow("untested");
});

const subject = { subject_instance_id: "inst_s" };
const time = (changes) => ({
  time: { observed_at: "2026-01-01T00:00:00.000Z", clock_id: "clk", skew: "normal", ...changes },
});

test.each([
  ["unsupported_major", ["x", {}, { contract: { major: 4 } }]],
  ["invalid_contract", ["wait.started"]],
  ["conflicting_event_id", ["x", {}, { event_id: "evt_1" }]],
  ["multiple_genesis", ["ledger.genesis"]],
  ["unexpected_schema_digest", ["x", {}, { contract: { name: "n", major: 3, schema_digest: "other" } }]],
  ["causal_parent_missing", ["x", {}, { links: { caused_by: ["evt_9"] } }]],
  ["producer_sequence_gap", ["x", {}, { producer: { producer_id: "p", boot_id: "b", sequence: 9 } }]],
  ["unresolved_attestation", ["x", {}, { attestation_id: "att" }]],
  ["wall_clock_regression_unmarked", ["x", {}, time({ observed_at: "2025-01-01T00:00:00.000Z" })]],
  ["monotonic_clock_regression", ["x", {}, time({ monotonic_ns: "4" })]],
  ["event_after_terminal", ["session.ended"], ["turn.started"]],
  ["wait_end_without_start", ["wait.ended", { wait_id: "w" }]],
  ["transition_prior_mismatch", ["coord.task_changed", { ...subject, new_state: "cleared", prior_state: "set" }]],
  [
    "claim_release_without_acquire",
    ["coord.claim_changed", { ...subject, operation: "released", access: "write", target: {} }],
  ],
  ["delegation_complete_without_start", ["agent.completed", { delegation_id: "d" }]],
  ["authority_attribution_unverified", ["session.ended", {}, { provenance: { attribution: { state: "guessed" } } }]],
])("%s is diagnosed, and gets no cache", async (code, ...rows) => {
  const { heal, status } = harnery(rows);
  expect(await status()).toMatchObject({ state: "invalid", diagnostic: { code, line: 3 + rows.length } });
  await expect(heal("s")).rejects.toThrow("authority_blocked");
});

describe.skipIf(!process.env.REAL_DATA_DIR)("ledgers that Harnery wrote", () => {
  const sample = (name) => {
    const source = join(process.env.REAL_DATA_DIR, "harnery", name);
    const made = commandsIn(tempDir());
    fs.cpSync(join(source, ".harnery"), made.home, { recursive: true });
    return { ...made, source, answer: (file) => JSON.parse(read(join(source, "answers", file))) };
  };

  test("heal writes the files that Harnery wrote, and refuses the ended session", async () => {
    const { home, source, heal } = sample("cache-lost");
    const names = fs.readdirSync(join(source, "expected-active"));
    for (const name of names) {
      await heal(undefined, { owner: name.replace(".json", "") });
      expect(read(join(home, "active", name))).toBe(read(join(source, "expected-active", name)));
    }
    await expect(heal("44444444-4444-4444-8444-444444444444")).rejects.toThrow("terminal_generation");
    expect(fs.readdirSync(join(home, "active"))).toHaveLength(5);
  });

  test("list, whoami and trace give Harnery's answers", async () => {
    const { answer, list, whoami, trace } = sample("healthy");
    expect((await list()).rows).toEqual(answer("list.json").stdout.rows.map((row) => ({ ...row, relation: "blocks" })));
    for (const name of ["anna", "bob", "carlos", "erika"]) {
      const { env, stdout } = answer(`whoami.${name}.json`);
      expect(await whoami(undefined, { env })).toEqual({ ...stdout, note: expect.any(String) });
      const { entries, ...rest } = answer(`trace.${name}.json`).stdout;
      expect(await trace(name)).toMatchObject({
        ...rest,
        task_state_reason: expect.toBeOneOf([null, expect.any(String)]),
        entries: entries.map(({ ts, event_type }) => ({ ts, event_type })),
      });
    }
  });

  test("a torn tail is found, and nothing is written", async () => {
    const { home, heal, status } = sample("torn-tail");
    const before = snapshot(home);
    expect((await status()).diagnostic).toMatchObject({ code: "partial_final_frame", byte_offset: 92713 });
    await expect(heal("11111111-1111-4111-8111-111111111111")).rejects.toThrow("authority_blocked");
    expect(snapshot(home)).toEqual(before);
  });
});

test("trace reads the epochs that Harnery has archived", async () => {
  const [{ home, trace }, earlier] = [harnery(), harnery([["turn.started"]])];
  const archive = join(home, "ledgers/v3-archives/epoch-20260101");
  fs.cpSync(join(earlier.home, "ledgers/v3"), archive, { recursive: true });
  expect((await trace("s")).entries.map(({ event_type }) => event_type)).toContain("turn.started");
  write(join(archive, "active.ndjson"), read(join(archive, "active.ndjson")).replaceAll("inst_s", "inst_old"));
  expect(await trace("old")).toMatchObject({ session_state: "ended", instance_id: "inst_old" });
});

test.each([
  ["that can be read", []],
  ["that breaks the old rules", [["ledger.genesis"]]],
])("a newer Harnery's ledger %s is unchecked, and not damaged", async (_, rows) => {
  const { root } = harnery(rows, "sha256:0123abcd");
  const { isUnchecked, findings } = await coordinationStore.check(root, { cwd: root, env: {} });
  expect([isUnchecked, findings.map(({ severity }) => severity)]).toEqual([true, ["note"]]);
});
