import { join } from "node:path";
import { COORDINATION_DEFECTS, type LedgerStatus, ledgerStatus } from "@ledger/coordination";
import { plural, shellCommand } from "@ledger/findings";
import { writeDemoCoordination } from "../demo/coordination.js";
import type { Store } from "./store.js";

const RECOVER = "harn ledger-v3 recover";

export const coordinationStore: Store = {
  kind: "coordination",
  defects: { Coordination: COORDINATION_DEFECTS },
  pathIn: (root) => join(root, ".harnery"),
  previewOf: ({ code, subject }) =>
    code === "cache_missing" ? subject && shellCommand("harn", "agents", "heal", "--owner", subject) : RECOVER,
  async examine(repoRoot, options) {
    const status = await ledgerStatus({ ...options, repoRoot });
    if (status.state === "closed") return undefined;
    const { path, findings } = status;
    const lost = findings.flatMap(({ code, subject }) => (code === "cache_missing" ? (subject ?? []) : []));
    const heals = lost
      .slice(0, 3)
      .map((owner) => shellCommand("harn", "agents", "heal", "--repo-root", repoRoot, "--owner", owner));
    const isUnchecked = status.reason === "epoch_schema_unknown" || status.reason === "segments_unsupported";
    // Harnery's command has the same name, and is not ours to complete.
    const previews = status.authority === "harnery" ? [] : status.next.filter((command) => command.startsWith(RECOVER));
    const approvals = previews.map((preview) => `${preview} --approval-record-id "$(whoami)" --yes`);
    return { path, findings, summary: summaryOf(status), next: [...status.next, ...approvals, ...heals], isUnchecked };
  },
  async buildDemo(root) {
    await writeDemoCoordination(root);
    return [
      ["ledger-v3", "recover", "--approval-record-id", "demo", "--yes"],
      ["agents", "list"],
    ];
  },
};

export function summaryOf({ authority, state, reason, events, live_sessions: live, spooled }: LedgerStatus): string {
  const parts = [
    live === null
      ? `${reason === "ledger_integrity_failure" ? "damaged" : `${state} (${reason})`} after ${plural(events, "valid event")}`
      : `${plural(events, "event")}, ${plural(live, "live session")}`,
    spooled > 0 && `${spooled} waiting in the spool`,
    authority === "harnery" && "in Harnery's own ledger",
  ];
  return parts.filter(Boolean).join(", ");
}
