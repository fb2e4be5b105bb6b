import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { writeProject } from "./ledger.js";
import type { Result, Setting, Work } from "./measure.js";

const NOTES = 10_000;

export function* mirrorBenchmarks({ bench, scratch, harn, peer }: Setting): Generator<Result> {
  const source = writeProject(join(scratch, "mirrored"), NOTES, { invalidEvery: Infinity });
  let vaults = 0;
  const mirror = (command: string[], action: string, vault: string): Work => ({
    args: [...command, "--vault-dir", vault, "--source", source, "--kind", "session", "--vault-name", "bench"],
    isRight: (stdout) => stdout.split(`"action":"${action}"`).length === NOTES + 1,
    prepare() {
      // Moved aside, not deleted: a file system is slow to reuse the inodes that it has just freed.
      if (action === "created" && fs.existsSync(vault)) fs.renameSync(vault, `${vault}-${vaults++}`);
      fs.mkdirSync(vault, { recursive: true });
      execFileSync("sync");
    },
  });
  for (const [run, action] of [
    ["first", "created"],
    ["repeat", "skipped-noop"],
  ] as const) {
    const ours = mirror([harn, "sessions", "mirror"], action, join(scratch, "our-vault"));
    const base = mirror([join(peer, "vault-mirror.mjs")], action, join(scratch, "their-vault"));
    yield {
      work: `mirror, 10,000 notes, ${run} run`,
      ...bench.compare({ base, ours }, run === "first" ? 1 : 5),
      against: "peer",
      target: 0.4,
    };
  }
}
