import type { Context } from "@ledger/project";
import { Masker as TextMasker } from "@ledger/secrets";
import { inline } from "../markdown.js";

export { REDACTED } from "@ledger/secrets";

/** Also knows a secret in the escaped form that it has in a note that is already written. */
export class Masker extends TextMasker {
  constructor(env: Context["env"]) {
    super(env, inline);
  }
}
