import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { git, repository, tempDir, write } from "../../../test-support/files.js";
import { judgeCommand } from "../src/index.js";
import { settingIn } from "./setting.js";

const NAME = "repair-invalid-sessions.mjs";

function setUp(root = repository(), install = tempDir()) {
  const script = write(join(install, "scripts", NAME), "");
  const judge = (command, { env = {}, ...changes } = {}) =>
    judgeCommand(
      command,
      settingIn(root, { scripts: join(install, "scripts"), env: { ...process.env, ...env }, ...changes }),
    );
  const sanctioned = `node ${script} --apply --repo-root ${root}`;
  const outcome = async (changes, command = sanctioned) => {
    const { verdict, reason } = await judge(command, changes);
    return verdict === "pass" ? "pass" : reason;
  };
  return { root, script, judge, sanctioned, outcome };
}

function folder(...parts) {
  fs.mkdirSync(join(...parts), { recursive: true });
  return join(...parts);
}

describe("the relative form", () => {
  const exact = `node scripts/${NAME} --apply`;

  test("passes anywhere, even in the vault and with git overrides", async () => {
    const { root, outcome } = setUp(tempDir());
    expect(await outcome({ env: { SO_VAULT_DIR: root, GIT_DIR: "x" } }, ` ${exact}\n`)).toBe("pass");
  });

  test.each([
    exact.replace(" ", "  "),
    exact.replace("scripts", "./scripts"),
    `${exact} --json`,
    `A=1 ${exact}`,
    `(${exact})`,
    `${exact}; true`,
    `bash -c '${exact}'`,
    `sudo -u me ${exact}`,
    exact.replace("node", "bun"),
    `./scripts/${NAME} --apply`,
    `S=scripts/${NAME}; node $S --apply`,
    `${exact} "`,
    "harn sessions repair --apply",
    "npx @ledger/harn sessions repair --salvage --apply",
    "npm start -s -- sessions repair --apply",
    "pnpm exec harn sessions restore --apply",
    "node apps/harn/bin/harn.cjs sessions backfill --apply",
    `node -e 'require("@ledger/repair-engine").repairSessionLedger({ apply: true })'`,
  ])("is the only one: %s", async (command) => {
    expect(await setUp(tempDir()).outcome({}, command)).toMatch(/Ask the user before repairing/);
  });

  test.each([
    `${exact} --dry-run`,
    `node scripts/${NAME} --json`,
    `echo ${exact}`,
    `grep -rn ${NAME} -- --apply`,
    `git commit -m "${exact} --json"`,
    "harn sessions repair --salvage",
    "harn sessions repair --apply --dry-run",
    "harn sessions emit < entry.json",
    "harn guard explain 'harn sessions repair --apply'",
  ])("is not needed for %s", async (command) => {
    expect(await setUp(tempDir()).outcome({}, command)).toBe("pass");
  });
});

describe("the absolute form", () => {
  test("passes from the top, a subfolder and a linked worktree", async () => {
    const { root, outcome } = setUp();
    expect(await outcome({ env: { GIT_EDITOR: "vi" } })).toBe("pass");
    expect(await outcome({ commandCwd: folder(root, "src") })).toBe("pass");
    git(root, "worktree", "add", "linked");
    expect(await setUp(join(root, "linked")).outcome()).toBe("pass");
  });

  test("takes single quotes for spaces, and a denial prints them", async () => {
    const { root, script, outcome } = setUp(repository(join(tempDir(), "my repo")), folder(tempDir(), "my plugin"));
    const quoted = `node '${script}' --apply --repo-root '${root}'`;
    expect(await outcome({}, quoted)).toBe("pass");
    expect(await outcome({}, quoted.replaceAll("'", '"'))).toContain(`this command passes: ${quoted}`);
  });

  test.each([
    ["shape", (ok) => ok.replace("node ", "nodejs ")],
    ["shape", (ok) => ok.replace("node ", "node --no-warnings ")],
    ["shape", (ok) => `${ok} --dry-run`],
    ["shape", (ok) => `env ${ok}`],
    ["shape", (ok) => ok.replace("--repo-root ", "--repo-root=")],
    ["shape", (ok) => ok.replace(/ --repo-root.*/, "")],
    ["shape", (ok) => `${ok.replace(" --apply", "")} --apply`],
    ["literal", (ok) => `${ok}\n`],
    ["literal", (ok) => `${ok} > log`],
    ["literal", (ok) => ok.replace(/\S+$/, "$PWD")],
    ["install's own", (ok) => ok.replace("/scripts/", "/scripts/../scripts/")],
    ["install's own", (ok) => ok.replace(/\S+\.mjs/, write(join(tempDir(), NAME), ""))],
    ["--repo-root is not", (ok) => `${ok}/`],
    ["--repo-root is not", (ok) => `${ok}/src/..`],
    ["--repo-root is not", (ok) => ok.replace(/\S+$/, repository())],
  ])("names the failed condition (%s), and the command that passes: case %#", async (condition, spoil) => {
    const { sanctioned, outcome } = setUp();
    const reason = await outcome({}, spoil(sanctioned));
    expect(reason).toContain(condition);
    expect(reason.endsWith(`this command passes: ${sanctioned}`)).toBe(true);
  });

  test("allows no symlink in the script, the root or the marker", async () => {
    const { root, script, sanctioned, outcome } = setUp();
    const link = (target) => {
      const path = join(tempDir(), "link");
      fs.symlinkSync(target, path);
      return path;
    };
    expect(await outcome({}, sanctioned.replace(script, join(link(join(script, "..")), NAME)))).toContain(
      "install's own",
    );
    expect(await outcome({}, sanctioned.replace(/\S+$/, link(root)))).toContain("--repo-root is not");
    expect(await outcome({ commandCwd: link(root) })).toBe("pass");
    fs.renameSync(join(root, ".git"), join(root, "elsewhere"));
    fs.symlinkSync("elsewhere", join(root, ".git"));
    expect(await outcome()).toContain(".git is a symlink");
    fs.renameSync(script, `${script}.real`);
    fs.symlinkSync(`${script}.real`, script);
    expect(await outcome()).toContain("not a regular file");
  });

  test.each(
    "DIR WORK_TREE COMMON_DIR INDEX_FILE OBJECT_DIRECTORY ALTERNATE_OBJECT_DIRECTORIES CEILING_DIRECTORIES DISCOVERY_ACROSS_FILESYSTEM CONFIG_COUNT CONFIG_GLOBAL".split(
      " ",
    ),
  )("is lost to GIT_%s, even when empty", async (name) => {
    expect(await setUp().outcome({ env: { [`GIT_${name}`]: "" } })).toMatch(
      new RegExp(`override GIT_${name} .*No form passes`),
    );
  });

  test("needs git to agree twice, and its answer to contain both folders", async () => {
    const { root, outcome } = setUp();
    expect(await outcome({ commandCwd: undefined })).toContain("did not state");
    expect(await outcome({ commandCwd: repository() })).toMatch(/for the hook but .* for the command/);
    expect(await outcome({ cwd: tempDir() })).toContain("git gives no top-level");
    expect(await outcome({ env: { PATH: tempDir() } })).toContain("git gives no top-level");
    const decoy = repository();
    git(decoy, "config", "core.worktree", root);
    expect(await outcome({ cwd: decoy, commandCwd: decoy })).toContain("does not contain");
  });

  test("needs the project resolver to agree", async () => {
    const { root, outcome } = setUp();
    const nested = folder(root, "nested");
    write(join(nested, "CLAUDE.md"), "x");
    expect(await outcome({ env: { CLAUDE_PROJECT_DIR: nested } })).toContain("the project resolves to");
    expect(await outcome({ cwd: nested })).toContain("the project resolves to");
    expect(await outcome({ cwd: nested, env: { CODEX_PROJECT_DIR: root } })).toBe("pass");
  });

  test("is refused in the vault: the variable, the owner config, the committed one, then the fallback", async () => {
    const HOME = tempDir();
    const { root, outcome } = setUp(repository(join(HOME, "Projects/vault/app")));
    const other = tempDir();
    const isRefused = async (env = {}) =>
      /is in the vault/.test(await outcome({ env: { HOME, SO_VAULT_DIR: "", ...env } }));
    const owner = (yaml) => write(join(HOME, ".config/session-orchestrator/owner.yaml"), yaml);
    expect(await isRefused()).toBe(true);
    write(join(root, "CLAUDE.md"), `vault-integration:\n  vault-dir: ${other}\n`);
    expect(await isRefused()).toBe(false);
    owner(`paths: { vault-dir: ${root} }`);
    expect(await isRefused()).toBe(true);
    owner(`paths: { vault-dir: ${root} }\nvault-dirs: [{ path: ${other}, match: { path-prefix: ~/Projects } }]`);
    expect(await isRefused()).toBe(false);
    expect(await isRefused({ SO_VAULT_DIR: root })).toBe(true);
    // A value that leads nowhere, or a config that fails, goes to the fallback and not to a lower source.
    expect(await isRefused({ SO_VAULT_DIR: join(other, "missing") })).toBe(true);
    owner("paths: [");
    expect(await isRefused()).toBe(true);
    const neighbour = setUp(repository(join(HOME, "Projects/vault-x")));
    expect(await neighbour.outcome({ env: { HOME, SO_VAULT_DIR: "" } })).toBe("pass");
  });
});
