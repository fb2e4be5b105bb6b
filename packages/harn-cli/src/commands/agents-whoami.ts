import { whoAmI } from "@ledger/coordination";
import { coordinated, ROOT_OPTION } from "./coordinated.js";

export const agentsWhoami = coordinated({
  path: ["agents", "whoami"],
  summary: "say which session is calling",
  description: "Says which live session this shell belongs to, from the ledger. It needs no cache, and writes nothing.",
  options: ROOT_OPTION,
  examples: ["harn agents whoami"],
  exitCodes: { 0: "it is known and live", 1: "it is not, or the ledger cannot be used" },

  async run({ terminal }, caller) {
    const me = await whoAmI(caller);
    terminal.line(["strong", me.name], `  ${me.platform}  ${me.activity}`);
    terminal.table([
      ["owner", me.instance_id],
      ["started", me.started_at],
      ["last seen", me.last_heartbeat],
      ["files", me.files_touched.join(", ") || "none"],
      ...(me.task ? [["task", me.task]] : []),
      ["found by", me.resolution_source],
    ]);
    terminal.line(["faint", me.note]);
    return { exitCode: 0, json: me };
  },
});
