// A process of `harn doctor` over many projects. It checks one at a time.
import { SessionIndex } from "@ledger/transcripts";
import { examineProject } from "./doctor/examine.js";
import type { Job } from "./doctor/pool.js";

let index: SessionIndex | undefined;

process.on("message", async ({ root, ...options }: Job) => {
  index ??= new SessionIndex(options);
  process.send?.(await examineProject(root, { ...options, index }));
});
