import { basename, join } from "node:path";
import { fieldsOf, HarnError, itemsOf } from "@ledger/findings";
import { readVaultSettings } from "./committed-config.js";
import { type Context, firstSet } from "./context.js";
import { originOf } from "./git.js";
import { inMainCheckout } from "./worktree.js";
import { ownerConfigPath, readYaml, textOf } from "./yaml-config.js";

/** What the project is called in the vault: by its configuration, its git remote, or its folder. */
export async function projectName(root: string, context: Context): Promise<string> {
  const configured = readVaultSettings(root, context).get("vault-name");
  if (configured) return configured;
  const { metadata } = await readYaml(join(root, ".vault.yaml"));
  const slug = textOf(fieldsOf(metadata).slug);
  return slug ?? originOf({ ...context, cwd: root })?.replace(/.*[/:]/, "") ?? basename(inMainCheckout(root));
}

/** Where the user has said what their vault's git remote ends in, refuses a folder whose remote does not. */
export async function requireExpectedVault(vault: string, context: Context): Promise<void> {
  if (context.env.VAULT_MIRROR_SKIP_CANONICAL_CHECK === "1") return;
  const fromEnv = firstSet(context, "VAULT_MIRROR_CANONICAL_SUFFIX");
  const suffixes = fromEnv ? [fromEnv] : await suffixesOfOwner(context);
  if (suffixes.length === 0) return;
  const origin = originOf({ ...context, cwd: vault });
  // In git@host:group/vault the colon stands where a URL has a slash.
  if (suffixes.some((suffix) => origin?.endsWith(suffix) || origin?.replace(":", "/").endsWith(suffix))) return;
  throw new HarnError(
    "bad_target",
    `${vault} is not the expected vault: it has no git origin that ends in ${suffixes.join(" or ")}`,
  );
}

async function suffixesOfOwner(context: Context): Promise<string[]> {
  try {
    const { vaults } = await readYaml(ownerConfigPath(context));
    return itemsOf(vaults).flatMap((vault) => textOf(fieldsOf(vault).suffix) ?? []);
  } catch (error) {
    // The vault was named some other way, or this error would already have stopped us.
    if (!(error instanceof HarnError)) throw error;
    context.onWarning?.(`${error.message}; the vault's git origin is not checked`);
    return [];
  }
}
