import { creator as preset } from "@secretlint/secretlint-rule-preset-recommend";
import { expect, test } from "vitest";
import { githubToken, privateKey, random } from "../../../test-support/credentials.js";
import { CredentialFinder, Masker } from "../src/index.js";
import { SECRETLINT, UNUSED, USED } from "../src/secretlint.js";

const foundIn = (text, finder = new CredentialFinder({})) =>
  finder.find(text).map(({ kind, parts }) => [kind, ...parts.map((part) => text.slice(...part))]);

const hex = (length) => random(length, "", "0123456789abcdef");
const letters = (length) => random(length, "", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");

/** For each of secretlint's rules: the secret, and what stands before and after it. */
const SAMPLES = {
  "1password": [`ops_${Buffer.from(JSON.stringify({ email: random(151) })).toString("base64")}`],
  anthropic: [`sk-ant-api03-${random(93)}AA`],
  aws: [random(40), "AWS_SECRET_ACCESS_KEY="],
  basicauth: [random(12), "https://deploy:", "@git.acme.io/app"],
  "database-connection-string": [`${random(12)}!`, "postgres://deploy:", "@db.acme.io:5432/app"],
  databricks: [`dapi${hex(32)}`],
  docker: [`dckr_pat_${random(27)}`],
  figma: [`figd_${random(40)}`],
  github: [githubToken()],
  gitlab: [`glpat-${random(20)}`],
  grafana: [`glsa_${random(32)}_${hex(8)}`],
  groq: [`gsk_${random(52)}`],
  "hashicorp-vault": [`hvs.${random(95)}`],
  huggingface: [`hf_${letters(34)}`],
  linear: [`lin_api_${random(40)}`],
  notion: [`ntn_${"1234567890".padEnd(11, "7")}${random(35)}`],
  npm: [`npm_${random(36)}`],
  openai: [`sk-${random(20)}T3Blbk${"FJ"}${random(20, "b")}`],
  sendgrid: [`SG.${random(22)}.${random(43, "b")}`],
  shopify: [`shpat_${hex(32)}`],
  slack: [`xoxb-${"1234567890"}-${"9876543210"}-${random(24)}`],
  vercel: [`vcp_${random(40)}`],
};

test("a rule that a later secretlint adds is not left out unnoticed", () => {
  const names = preset.rules.map(({ meta }) => meta.id.replace("@secretlint/secretlint-rule-", ""));
  expect([...Object.keys(USED), ...UNUSED].sort()).toEqual(names.sort());
});

test.each(Object.keys(USED))("secretlint's rule %s is reached through its cue, and marks just the secret", (name) => {
  const [secret, before = "", after = ""] = SAMPLES[name];
  const text = `use ${before}${secret}${after} now`;
  const { cue, find, kind } = SECRETLINT[Object.keys(USED).indexOf(name)];
  expect(text).toMatch(cue);
  expect(find(text).map(([span]) => text.slice(...span))).toEqual([secret]);
  expect(foundIn(text)).toEqual([[kind, secret]]);
  expect(new Masker({}).text(text)).not.toContain(secret.slice(-8));
});

test("a comment that turns secretlint off hides nothing", () => {
  expect(foundIn(`// secretlint-disable\n${githubToken()}`)).toHaveLength(1);
});

test.each([
  ["as it is", (text) => text],
  ["numbered", (text) => text.replace(/^/gm, "    12→")],
  ["as a diff", (text) => text.replace(/^/gm, "+")],
  ["as an array", (text) => JSON.stringify(text.split("\n"))],
  ["on one line", (text) => text.replaceAll("\n", " ")],
])("a private key is found line by line: %s", (_, shown) => {
  const { text, lines } = privateKey();
  const [[kind, ...parts]] = foundIn(shown(text));
  expect([kind, ...parts.map((part) => part.replace(/^\+/, ""))]).toEqual(["private_key", ...lines]);
});

test.each([
  `ghp_${"x".repeat(36)}`,
  `AKIA${"IOSFODNN7"}EXAMPLE`,
  "postgres://user:password@localhost/db",
  "https://me:$GITHUB_TOKEN@host.test",
  `data:image/png;base64,${random(300)}/AIza${random(35)}/${random(300)}`,
  `"signature":"${random(20)}/AIza${random(35)}"`,
  `"MAX_TOKEN":${"1234567890".repeat(2)}e5`,
  privateKey().text.split("\n")[0],
])("this is no credential: %#", (text) => {
  expect(foundIn(text)).toEqual([]);
});

test("a value that is known is found without its context, unless it could be a word", () => {
  const [ofEnv, seen] = [random(24, "env"), `${random(24)}+a.b`];
  const known = [seen, "billing_service"].map((value) => [value, "url_password"]);
  const finder = new CredentialFinder({ DEPLOY_TOKEN: ofEnv, SSH_KEY: "/home/me/.ssh/id_ed25519" }, known);
  expect(foundIn(`${ofEnv} ${seen} billing_service /home/me/.ssh/id_ed25519`, finder)).toEqual([
    ["environment_value", ofEnv],
    ["url_password", seen],
  ]);
});

test.each([`${"-".repeat(200)}TOKEN`, `${"/some/folder".repeat(20)}/TOKEN`, `${random(200)}=TOKEN`])(
  "what only looks like encoded data hides nothing: %#",
  (text) => expect(foundIn(text.replace("TOKEN", githubToken()))).toEqual([["github_token", githubToken()]]),
);

test("a token between two lines of a key is not lost", () => {
  const { text, lines } = privateKey();
  const short = githubToken().slice(0, 30);
  expect(foundIn(text.replace(lines[1], `${short} ${lines[1]}`))).toEqual([
    ["private_key", lines[0], short, ...lines.slice(1)],
  ]);
});
