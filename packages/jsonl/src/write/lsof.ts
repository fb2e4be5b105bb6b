// Which processes have a file open, on a system without /proc.
import type fs from "node:fs";

export interface Opener {
  pid: number;
  fd: number;
  isWriting: boolean;
}

const TIME_LIMIT_MS = 20_000;

/** `selection` narrows the search, as a path or `-p PIDS` does. Undefined when lsof cannot be run. */
export function openersOf({ dev, ino }: fs.BigIntStats, selection: string[]): Opener[] | undefined {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { stdout, error } = spawnSync("lsof", ["-nPlw", "-F", "pfaDi", ...selection], {
    env: { PATH: "/usr/sbin:/usr/bin:/sbin:/bin" },
    encoding: "latin1",
    timeout: TIME_LIMIT_MS,
    maxBuffer: Infinity,
  });
  if (error) return undefined;
  // Each field is a line that starts with its letter. A process's files follow its pid.
  return stdout.split(/^p/m).flatMap((text) =>
    [...text.matchAll(/^f(\d+)\na(.)\nD(0x[\da-f]+)\ni(\d+)$/gm)].flatMap(([, fd, access, device = "", inode = ""]) => {
      const isIt = BigInt(inode) === ino && BigInt.asUintN(32, BigInt(device)) === BigInt.asUintN(32, dev);
      return isIt ? { pid: Number.parseInt(text, 10), fd: Number(fd), isWriting: access !== "r" } : [];
    }),
  );
}
