// The thread that unpacks sealed segments ahead of their reader.
import { serveTask } from "@ledger/jsonl";
import { unseal } from "./own/sealed.js";

serveTask(unseal, (segment) =>
  segment && segment.content.length > Buffer.poolSize ? [segment.content.buffer as ArrayBuffer] : [],
);
