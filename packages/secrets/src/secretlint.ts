// secretlint's engine is asynchronous, and obeys comments in the text. Its rules are plain functions, so they are called directly.
import { creator as preset } from "@secretlint/secretlint-rule-preset-recommend";
import type { Rule, Span } from "./rule.js";

/** Its rules by name, with the kind that each reports and what a text must hold for the rule to be worth running. */
export const USED: Record<string, [kind: string, cue: RegExp]> = {
  "1password": ["1password_token", /ops_ey/],
  anthropic: ["anthropic_key", /sk-ant-api/],
  aws: ["aws_secret_key", /(?:ACCESS|[Aa]ccess)_?(?:KEY|[Kk]ey)["']?\s*(?::|=>?)\s*["']?[A-Za-z0-9/+=]{40}/],
  basicauth: ["url_password", /:\/\/[\w-]{1,256}:[\w-]{1,256}@/],
  "database-connection-string": ["url_password", /:\/\/[^:/\s]{1,100}:[^@/\s]{1,200}@/],
  databricks: ["databricks_token", /dapi[A-Fa-f0-9]{32}/],
  docker: ["docker_token", /dckr_pat_/],
  figma: ["figma_token", /figd_/],
  github: ["github_token", /gh[pousr]_\w{36}|github_pat_/],
  gitlab: ["gitlab_token", /glpat-/],
  grafana: ["grafana_token", /gl(?:c|sa)_[A-Za-z0-9+/]{32}/],
  groq: ["groq_key", /gsk_[A-Za-z0-9]{52}/],
  "hashicorp-vault": ["vault_token", /hv[sbr]\.[\w-]{90}/],
  huggingface: ["huggingface_token", /hf_[A-Za-z]{34}/],
  linear: ["linear_key", /lin_api_/],
  notion: ["notion_token", /ntn_\d{11}/],
  npm: ["npm_token", /npm_\w{36}|:x-oauth-basic@/],
  openai: ["openai_key", /T3BlbkFJ/],
  sendgrid: ["sendgrid_key", /SG\.\w{1,128}\.\w/],
  shopify: ["shopify_token", /shp(?:pa|ca|at|ss)_/],
  slack: ["slack_token", /x(?:ox[bpaor]|app)-[A-Za-z0-9]|hooks\.slack\.com/],
  vercel: ["vercel_token", /vc[piark]_[A-Za-z0-9]{20}/],
};

/** The first hides findings. The others judge whole files and whole blocks, where `privateKey` finds the key itself. */
export const UNUSED = ["filter-comments", "gcp", "privatekey"];

/** Some rules report a whole URL, of which only this is secret. */
const SECRET_IN_URL = /^[\w:+]+:\/\/(?:hooks\.slack\.com\/services\/(.*)|[^:]*:([^@]*)@)/di;

/** As much of a rule as is used here. Its own types are in a package that it does not bring along. */
interface Scanner {
  meta: { id: string };
  create(context: object, options: object): { file(source: { content: string }): void };
}

interface Report {
  message: Record<string, string>;
  range: Span;
}

function spanOf({ message, range: [from] }: Report, text: string): Span {
  // Not every rule's range is that of the value, but each gives the value to its message.
  const [value = ""] = Object.values(message);
  const start = text.indexOf(value, from);
  const inUrl = SECRET_IN_URL.exec(value)?.indices;
  const [first, last] = inUrl?.[1] ?? inUrl?.[2] ?? [0, value.length];
  return [start + first, start + last];
}

function run(name: string, content: string): Span[][] {
  const reports: Report[] = [];
  const context = {
    createTranslator: () => (_: string, values: Report["message"]) => values,
    report: (report: Report) => reports.push(report),
  };
  const scanners: Scanner[] = preset.rules;
  const scanner = scanners.find(({ meta }) => meta.id === `@secretlint/secretlint-rule-${name}`) as Scanner;
  scanner.create(context, {}).file({ content });
  return reports.map((report) => [spanOf(report, content)]);
}

export const SECRETLINT: Rule[] = Object.entries(USED).map(([name, [kind, cue]]) => ({
  kind,
  cue,
  find: (text) => run(name, text),
}));
