import { type Context, sessionLedgerPath } from "@ledger/project";
import { writeDemoCheckpoints } from "./checkpoints.js";
import { writeDemoCoordination } from "./coordination.js";
import { writeDemoLedger } from "./sessions.js";
import { writeDemoTranscript } from "./transcripts.js";

/** Fills an empty folder with a small damaged store of each kind. Returns the id of its review; undefined without git. */
export async function writeDemo(root: string, env: Context["env"]): Promise<string | undefined> {
  writeDemoLedger(sessionLedgerPath(root));
  await writeDemoCoordination(root);
  writeDemoTranscript(root);
  return writeDemoCheckpoints(root, env);
}
