import { getPriority, setPriority } from "node:os";
import { serveTask } from "@ledger/jsonl";
import { prefixHashes } from "./store/prefix-hashes.js";

// git and the parser wait for each other, so hashing should fill their gaps. Only on Linux is priority a thread's own.
if (process.platform === "linux") setPriority(Math.min(19, getPriority() + 10));

serveTask((input: Parameters<typeof prefixHashes>) => prefixHashes(...input));
