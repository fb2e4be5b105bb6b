// A further thread of `checkTranscripts`.
import { parentPort, workerData } from "node:worker_threads";
import { work } from "./pool.js";

void work(workerData, (report) => parentPort?.postMessage(report));
