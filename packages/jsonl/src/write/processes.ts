// Entries of /proc vanish at any moment, may belong to other users, and exist only on Linux.
import fs from "node:fs";
import { errnoOf } from "@ledger/findings";
import { type OpenFile, openRegular, orNothing, readIfReadable } from "../read/file.js";
import { identityOf, isSameFile } from "./sidecars.js";

/** When a process started, which tells it from a later one with the same pid. "0" where that is unknown. */
export function startTimeOf(pid: number): string {
  return statusFields(pid)?.[19] ?? "0";
}

export function isRunning(pid: number, startTime: string): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errnoOf(error) === "ESRCH") return false;
  }
  const fields = statusFields(pid);
  return !fields || (fields[0] !== "Z" && (startTime === "0" || fields[19] === startTime));
}

function statusFields(pid: number): string[] | undefined {
  const stat = readIfReadable(`/proc/${pid}/stat`);
  // The command name before these fields may hold spaces and brackets.
  return stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
}

/** The processes that we can see holding `file` open for writing, other than through `file.fd` itself. */
export function writersOf(file: OpenFile, among?: readonly number[]): number[] {
  const identity = identityOf(file.fd);
  const writes = (pid: number, fd: string) => {
    if (pid === process.pid && Number(fd) === file.fd) return false;
    // The link's text comes first, because a stat of every open file could hang on a dead network mount.
    if (!fs.readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith(file.path)) return false;
    if (!isSameFile(identity, fs.statSync(`/proc/${pid}/fd/${fd}`, { bigint: true }))) return false;
    return (fs.lstatSync(`/proc/${pid}/fd/${fd}`).mode & fs.constants.S_IWUSR) !== 0;
  };
  const pids = among ?? (orNothing(() => fs.readdirSync("/proc")) ?? []).map(Number).filter(Number.isInteger);
  return pids.filter((pid) =>
    orNothing(() => fs.readdirSync(`/proc/${pid}/fd`))?.some((fd) => orNothing(() => writes(pid, fd))),
  );
}

/** The processes that we can see holding the file at `path` open for writing. */
export function openWriters(path: string): number[] {
  const fd = openRegular(path);
  try {
    return writersOf({ path: fs.realpathSync(path), fd });
  } finally {
    fs.closeSync(fd);
  }
}
