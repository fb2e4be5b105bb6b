import type { Result } from "./measure.js";

export const HEAD =
  "| Work | Time | Against | harn | Range | Target | Busy cores | Peer |\n|---|---|---|---|---|---|---|---|";

function ratioOf({ ours, base }: Result): number {
  return ours.seconds / base.seconds;
}

/** One row from the same work's runs. Its time is that of the median ratio, and its memory the highest. */
export function rowOf(runs: Result[]): { text: string; isMet: boolean } {
  const sorted = runs.toSorted((a, b) => ratioOf(a) - ratioOf(b));
  const median = sorted[Math.floor(runs.length / 2)] as Result;
  const { work, ours, against, base, target, memoryTarget, peer } = median;
  const mebibytes = Math.max(...runs.map((run) => run.ours.mebibytes));
  const isRight = runs.every((run) => run.ours.right && run.base.right);
  const fitsMemory = memoryTarget === undefined || (mebibytes > 0 && mebibytes <= memoryTarget);
  const isMet = isRight && ratioOf(median) <= (target ?? Infinity) && fitsMemory;

  const ratio = (seconds: number) => `${(seconds / base.seconds).toFixed(2)} ×`;
  const memory = (amount: number) => (memoryTarget ? `, ${Math.round(amount)} MiB` : "");
  const ratios = sorted.map((run) => ratioOf(run).toFixed(2));
  const cells = [
    work,
    `${ours.seconds.toFixed(3)} s`,
    `${against}: ${base.seconds.toFixed(3)} s`,
    isRight ? ratio(ours.seconds) + memory(mebibytes) : "wrong result",
    runs.length > 1 ? `${ratios[0]} to ${ratios.at(-1)}` : "one run",
    `${target ? `${target} ×` : "none"}${memory(memoryTarget ?? 0)}${isMet ? "" : " MISSED"}`,
    ours.cores?.toFixed(1) ?? "",
    peer ? (peer.right ? ratio(peer.seconds) : "wrong result or none") : "",
  ];
  return { text: `| ${cells.join(" | ")} |`, isMet };
}
