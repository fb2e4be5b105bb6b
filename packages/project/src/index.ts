export type { Context } from "./context.js";
export { isAbsent, requireDirectory, requireInMetrics, sessionLedgerPath } from "./metrics.js";
export { findProjectRoot } from "./root.js";
export { resolveVault, vaultContaining } from "./vault.js";
export { inMainCheckout } from "./worktree.js";
