// `pnpm bench [SUITE…]`: prints the table of docs/performance.md, and exits 1 when a target is missed.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { join } from "node:path";
import { cacheBenchmarks } from "./caches.js";
import { censusBenchmarks } from "./census.js";
import { checkpointBenchmarks } from "./checkpoints.js";
import { coordinationBenchmarks } from "./coordination.js";
import { doctorBenchmarks } from "./doctor.js";
import { keepBenchmarks } from "./keep.js";
import { longTranscriptBenchmarks } from "./long-transcript.js";
import { Bench, type Result } from "./measure.js";
import { mirrorBenchmarks } from "./mirror.js";
import { screenshotBenchmarks } from "./screenshots.js";
import { sessionBenchmarks } from "./sessions.js";
import { transcriptBenchmarks } from "./transcripts.js";

const SUITES = {
  sessions: sessionBenchmarks,
  census: censusBenchmarks,
  mirror: mirrorBenchmarks,
  coordination: coordinationBenchmarks,
  checkpoints: checkpointBenchmarks,
  transcripts: transcriptBenchmarks,
  "long-transcript": longTranscriptBenchmarks,
  screenshots: screenshotBenchmarks,
  keep: keepBenchmarks,
  doctor: doctorBenchmarks,
  caches: cacheBenchmarks,
};
const PEER = "session-orchestrator@5.3.0";

function installPeer(folder: string): string {
  const flags = ["--no-save", "--ignore-scripts", "--engine-strict=false", "--loglevel=error"];
  execFileSync("npm", ["install", "--prefix", folder, ...flags, PEER], { stdio: ["ignore", "ignore", "inherit"] });
  return join(folder, "node_modules", "session-orchestrator", "scripts");
}

function isMet({ ours, base, target = Infinity, memoryTarget }: Result): boolean {
  const fitsMemory = memoryTarget === undefined || (ours.mebibytes > 0 && ours.mebibytes <= memoryTarget);
  return ours.right && base.right && ours.seconds / base.seconds <= target && fitsMemory;
}

function cellsOf(result: Result): string[] {
  const { work, ours, against, base, target, memoryTarget, peer } = result;
  const ratio = (seconds: number) => `${(seconds / base.seconds).toFixed(2)} ×`;
  const memory = (mebibytes: number) => (memoryTarget ? `, ${Math.round(mebibytes)} MiB` : "");
  return [
    work,
    `${ours.seconds.toFixed(3)} s`,
    `${against}: ${base.seconds.toFixed(3)} s`,
    ours.right ? ratio(ours.seconds) + memory(ours.mebibytes) : "wrong result",
    `${target ? `${target} ×` : "none"}${memory(memoryTarget ?? 0)}${isMet(result) ? "" : " MISSED"}`,
    peer ? (peer.right ? ratio(peer.seconds) : "wrong result or none") : "",
  ];
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
if (!chosen.every((name) => name in SUITES)) throw new Error(`the suites are ${Object.keys(SUITES).join(", ")}`);

const scratch = fs.realpathSync(fs.mkdtempSync(join(os.tmpdir(), "harn-bench-")));
try {
  const harn = join(import.meta.dirname, "../apps/harn/bin/harn.cjs");
  const setting = { bench: new Bench(scratch), scratch, harn, peer: installPeer(join(scratch, "peer")) };
  console.log(`${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${os.type()}, Node ${process.version}\n`);
  console.log("| Work | Time | Against | harn | Target | Peer |\n|---|---|---|---|---|---|");
  for (const name of chosen) {
    for (const result of SUITES[name as keyof typeof SUITES](setting)) {
      console.log(`| ${cellsOf(result).join(" | ")} |`);
      if (!isMet(result)) process.exitCode = 1;
    }
  }
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
