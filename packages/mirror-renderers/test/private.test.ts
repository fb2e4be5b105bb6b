import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { history } from "../../../test-support/events.js";
import { git, read, repository, tempDir, write } from "../../../test-support/files.js";
import { session } from "../../../test-support/records.js";
import { mirrorSessions } from "../src/index.js";

const OWNER = "paths: { confidential-names-file: names.json, namespace-map-path: ~/map.json }";

function setUp(files = {}, vault = tempDir()) {
  const HOME = tempDir();
  const all = { "owner.yaml": OWNER, "names.json": '["Acme Corp"]', "map.json": "{}", ...files };
  for (const [name, content] of Object.entries(all)) write(join(HOME, name), content);
  const warnings = [];
  const mirror = ({ env = {}, record = {}, ...options } = {}) => {
    const { root } = history([session({ session_id: "a", ...record })], {}, join(tempDir(), "acme-corp_shop"));
    return mirrorSessions({
      ...{ cwd: root, vaultDir: vault, minChars: 0, onWarning: (message) => warnings.push(message), ...options },
      env: { ...process.env, HOME, SO_CONFIG_HOME: HOME, ...env },
    });
  };
  return { HOME, vault, mirror, warnings };
}

test.each([
  ["redacted-repo", {}],
  ["blue", { "map.json": '{"acme-corp-shop":"blue"}' }],
  ["blue", { "map.json": '\ufeff{"group/Acme-Corp_Shop":"blue"}', "names.json": "[]" }],
])("a private project is %s in the folder, the note and the commit", async (name, files) => {
  const { vault, mirror } = setUp(files, repository());
  git(vault, "config", "user.name", "test");
  git(vault, "config", "user.email", "test@example.com");
  expect(await mirror({ commitFor: "acme-corp-shop-fix-1" })).toMatchObject({ commit: { status: "committed" } });
  expect(read(join(vault, "50-sessions", name, "a.md"))).toContain(`\nsource-repo: ${name}\n`);
  expect(git(vault, "log", "--patch")).not.toMatch(/acme/i);
});

test("other names stay, a private --vault-name does not, and the environment comes before owner.yaml", async () => {
  const { HOME, mirror } = setUp();
  expect((await mirror({ vaultName: "shop" })).namespace).toBe("shop");
  expect((await mirror({ vaultName: "AcmeCorp2" })).namespace).toBe("redacted-repo");
  const env = {
    SO_CONFIDENTIAL_NAMES_FILE: write(join(HOME, "other.json"), '["shop"]'),
    SO_NAMESPACE_MAP: write(join(HOME, "other-map.json"), '{"app":"green"}'),
  };
  expect((await mirror({ env, vaultName: "shop" })).namespace).toBe("redacted-repo");
  expect((await mirror({ env, vaultName: "app" })).namespace).toBe("green");
});

test.each(["../up", "not-acmecorp", "other", "", 7])("the pseudonym %j is not used", async (pseudonym) => {
  const { mirror, warnings } = setUp({ "map.json": JSON.stringify({ "acme-corp-shop": pseudonym, other: "x" }) });
  expect([(await mirror()).namespace, warnings.length]).toEqual(["redacted-repo", 1]);
});

test.each([
  { "owner.yaml": "paths: [" },
  { "owner.yaml": "paths: { namespace-map-path: gone.json }" },
  { "owner.yaml": "paths: { confidential-names-file: [acme] }" },
  { "names.json": '["acme",' },
  { "names.json": '[["acme"]]' },
  { "map.json": '["acme"]' },
])("with %j the name is redacted, and the warning names the file and no project", async (files) => {
  const { HOME, mirror, warnings } = setUp({ "names.json": "[]", ...files });
  expect(await mirror()).toMatchObject({ results: [{ action: "created", path: "50-sessions/redacted-repo/a.md" }] });
  expect([warnings[0].includes(HOME), /acme/.test(warnings.join())]).toEqual([true, false]);
});

test("two redacted projects with one label keep a note each", async () => {
  const { vault, mirror } = setUp();
  const second = { vaultName: "acme-corp-site", record: { started_at: "2026-01-01T00:00:00Z" } };
  const actions = [];
  for (const options of [{}, second, {}, second]) actions.push((await mirror(options)).results[0].action);
  expect(actions).toEqual(["created", "created", "skipped-noop", "skipped-noop"]);
  expect(fs.readdirSync(join(vault, "50-sessions/redacted-repo"))).toHaveLength(2);
});

test("notes from before the name was private stay, with a warning", async () => {
  const { vault, mirror, warnings } = setUp();
  const old = write(join(vault, "50-sessions/acme-corp-shop/a.md"), "mine");
  await mirror();
  expect([read(old), warnings]).toEqual(["mine", [expect.stringContaining("private name")]]);
});
