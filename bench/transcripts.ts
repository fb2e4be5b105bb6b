import fs from "node:fs";
import { join } from "node:path";
import type { Result, Setting } from "./measure.js";
import { SessionText, sessionIdAt } from "./transcript-text.js";

const TOTAL_BYTES = 300e6;
const SIZES = [100_000, 300_000, 600_000, 1_000_000, 3_000_000];

export function writeSessions(folder: string): string[] {
  fs.mkdirSync(folder, { recursive: true });
  const paths: string[] = [];
  for (let bytes = 0; bytes < TOTAL_BYTES; ) {
    const session = new SessionText(sessionIdAt(paths.length), Date.UTC(2026, 0, 1));
    session.work(SIZES[paths.length % SIZES.length] ?? 0, "src/main.go");
    paths.push(join(folder, `${session.id}.jsonl`));
    fs.writeFileSync(join(folder, `${session.id}.jsonl`), session.text, { flush: true });
    bytes += session.text.length;
  }
  return paths;
}

export function* transcriptBenchmarks({ bench, scratch, harn }: Setting): Generator<Result> {
  const folder = join(scratch, "transcripts");
  const paths = writeSessions(folder);
  const base = { args: [join(import.meta.dirname, "floor.cjs"), ...paths] };
  const ours = {
    args: [harn, "transcripts", "check", folder, "--json"],
    isRight: (stdout: string) => JSON.parse(stdout).ok && JSON.parse(stdout).files.length === paths.length,
  };
  const times = bench.compare({ base, ours }, 5, { memory: true });
  yield {
    work: `transcripts check, 300 MB in ${paths.length} files`,
    ...times,
    against: "floor",
    target: 0.6,
    memoryTarget: 256,
  };
}
