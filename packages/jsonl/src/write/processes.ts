// Entries of /proc vanish at any moment, may belong to other users, and exist only on Linux.
// Elsewhere lsof is asked.
import fs from "node:fs";
import { errnoOf } from "@ledger/findings";
import { type OpenFile, openRegular, orNothing, readIfReadable } from "../read/file.js";
import { openersOf } from "./lsof.js";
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
  if (process.platform !== "linux") return writersByLsof(file, among);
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

function writersByLsof(file: OpenFile, among: readonly number[] | undefined): number[] {
  const stats = fs.fstatSync(file.fd, { bigint: true });
  // A file that was replaced is no longer at its path.
  const isAtPath = fs.statSync(file.path, { bigint: true, throwIfNoEntry: false })?.ino === stats.ino;
  const openers = openersOf(stats, among ? ["-p", among.join()] : isAtPath ? ["--", file.path] : []) ?? [];
  const others = openers.filter(({ pid, fd, isWriting }) => isWriting && !(pid === process.pid && fd === file.fd));
  return [...new Set(others.map(({ pid }) => pid))];
}

/** A lock file outlives its holder. Where nothing can tell, it has to be taken at its word. */
export function isLockHeld(path: string): boolean {
  const stats = fs.statSync(path, { throwIfNoEntry: false, bigint: true });
  if (!stats) return false;
  const table = process.platform === "linux" ? readIfReadable("/proc/locks") : undefined;
  // A process can hold a lock only while it has the file open.
  return table === undefined ? openersOf(stats, ["--", path])?.length !== 0 : table.includes(`:${stats.ino} `);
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
