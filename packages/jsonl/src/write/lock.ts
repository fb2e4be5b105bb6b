import fs from "node:fs";
import { HarnError } from "@ledger/findings";
import { sleep } from "../read/file.js";
import { Fingerprinter } from "../read/fingerprint.js";
import { fromProc, isRunning, startTimeOf } from "./processes.js";
import { discard, randomId, sidecarIds, sidecarPath } from "./sidecars.js";

export interface LockOptions {
  /** How long to wait for another holder. */
  lockTimeoutMs?: number;
  signal?: AbortSignal;
}

interface Claim {
  path: string;
  pid: number;
  isLocal: boolean;
  isLive: boolean;
}

/** Version, pid, start time, machine and a random part. All in the name, so a claim is never half written. */
const CLAIM_ID = /^v1-(\d+)-(\d+)-([0-9a-f]+)-[0-9a-z]*$/;

/**
 * Runs `work` while no other process of ours does so for `path`.
 *
 * Each contender creates a claim of its own and then looks for others, so two can never both see none.
 * No name is used twice, so removing a dead process's claim cannot remove a live one.
 */
export async function withLock<T>(path: string, options: LockOptions, work: () => Promise<T>): Promise<T> {
  const id = ["v1", process.pid, startTimeOf(process.pid), machineId(), randomId()].join("-");
  const ours = sidecarPath(path, "lock", id);
  const deadline = performance.now() + (options.lockTimeoutMs ?? 3000);
  try {
    for (;;) {
      options.signal?.throwIfAborted();
      fs.writeFileSync(ours, "", { flag: "wx" });
      const others = claimsOn(path).filter((claim) => claim.path !== ours);
      for (const claim of others) if (!claim.isLive) discard(claim.path);
      const rival = others.find((claim) => claim.isLive);
      if (!rival) return await work();
      fs.unlinkSync(ours);
      if (performance.now() >= deadline) throw lockedError(path, rival);
      await sleep(5 + Math.random() * 45);
    }
  } finally {
    discard(ours);
  }
}

export function isLocked(path: string): boolean {
  return claimsOn(path).some((claim) => claim.isLive);
}

function claimsOn(path: string): Claim[] {
  return sidecarIds(path, "lock").flatMap((id) => {
    const [, pid, startTime, machine] = CLAIM_ID.exec(id) ?? [];
    if (pid === undefined || startTime === undefined) return [];
    const isLocal = machine === machineId();
    // A process on another machine cannot be seen from here, so it is presumed alive.
    const isLive = !isLocal || isRunning(Number(pid), startTime);
    return [{ path: sidecarPath(path, "lock", id), pid: Number(pid), isLocal, isLive }];
  });
}

// Containers can share a host name and a folder but not their pids, so the pid namespace is part of it.
function machineId(): string {
  const hostname = process.getBuiltinModule("node:os").hostname();
  const fingerprinter = new Fingerprinter();
  fingerprinter.add(Buffer.from(`${hostname} ${fromProc(() => fs.readlinkSync("/proc/self/ns/pid"))}`));
  return fingerprinter.finish().sha256.slice(0, 8);
}

function lockedError(path: string, rival: Claim): HarnError {
  const advice = rival.isLocal
    ? `(process ${rival.pid}); try again when it has finished`
    : `on another machine or in another container; if none is running there, delete ${rival.path}`;
  return new HarnError("locked", `${path} is held by another harn command ${advice}`);
}
