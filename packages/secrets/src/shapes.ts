// What secretlint has no rule for, or knows only at its exact length. A transcript often holds a key that was cut short.
import { privateKey } from "./private-key.js";
import { type Rule, shape } from "./rule.js";

export const SHAPES: Rule[] = [
  privateKey,
  shape("jwt", /\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/),
  shape("anthropic_key", /\bsk-ant-[\w-]{20,}/),
  shape("openrouter_key", /\bsk-or-[\w-]{20,}/),
  shape("openai_key", /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{20,})/),
  shape("stripe_key", /\b[sr]k_(?:live|test)_[A-Za-z0-9]{16,}/),
  shape("github_token", /\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})/),
  shape("gitlab_token", /\bgl(?:pat|rt|dt|ptt)-[\w-]{20,}(?:\.[\w-]+)*/),
  shape("aws_key_id", /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/),
  shape("google_key", /\bAIza[\w-]{35}/),
  shape("slack_token", /\bx(?:ox[abeprs]|app)-[A-Za-z0-9-]{10,}/),
  shape("slack_token", /hooks\.slack\.com\/services\/([\w/]{20,})/),
  shape("npm_token", /\bnpm_[A-Za-z0-9]{30,}/),
  shape("huggingface_token", /\bhf_[A-Za-z0-9]{30,}/),
  shape("pypi_token", /\bpypi-AgE[\w-]{20,}/),
  shape("sendgrid_key", /\bSG\.[\w-]{20,}\.[\w-]{20,}/),
  shape("1password_token", /\bops_eyJ[A-Za-z0-9+/]{100,}={0,2}/),
  shape("cloudflare_token", /\bcf(?:k|ut|at)_[A-Za-z0-9]{40,}/),
  shape("tailscale_key", /\btskey-[a-z]+-[A-Za-z0-9]{8,}-[A-Za-z0-9]{16,}/),
];

/** Known only by what stands before them. They come last, so that a rule that knows the provider names the kind. */
export const BY_CONTEXT: Rule[] = [
  shape("url_password", /:\/\/[\w.%+~$-]{0,128}:([\w!#$%&()*+.:;<=>?@^{|}~-]{1,256})@[\w[]/),
  shape("connection_string", /(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{20,}={0,2})/),
  shape("connection_string", /; ?(?:[Pp]assword|PASSWORD|[Pp]wd)=([\w!#$%&*+./:=?@^~-]{6,})(?=[;"'\s]|$)/),
  shape("bearer_token", /\b[Bb]earer +((?=[\w.~+/-]*\d)[\w.~+/-]{20,}=*)/),
  shape(
    "secret_variable",
    /(?:TOKEN|SECRET|PASSWORD|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)(?:=|"?: ?)["']?((?=[\w+/-]*\d)(?=[\w+/-]*[A-Za-z])\w[\w+/-]{15,}(?:\.[\w+/-]+)*=*)/,
  ),
];

export const LOOSE: Rule[] = [
  shape(
    "private_key",
    /-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|$)/,
  ),
  shape("url_password", /:\/\/([^\s/:@]*:[^\s/]+)@/),
].map((rule) => ({ ...rule, isLoose: true }));
