// A further thread of `checkTranscripts`.
import { serveTask } from "@ledger/jsonl";
import { work } from "./check-all.js";

serveTask(work);
