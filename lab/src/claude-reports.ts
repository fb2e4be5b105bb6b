// The sessions that were made after public reports of lost history, resumed by the real client.
import fs from "node:fs";
import { join } from "node:path";
import { fieldsOf, itemsOf } from "@ledger/findings";
import type { TranscriptReport } from "@ledger/transcripts";
import type { Client } from "./clients/client.js";
import type { Trial } from "./trial.js";

const FOLDER = join(import.meta.dirname, "../../packages/transcripts/test/fixtures/reports");
const SESSION = "c1a0de00-0000-4000-8000-000000000000";
const NAMES = ["second-compaction", "replay-after-subagent-compaction", "stale-branch-auto-continue", "metadata-stub"];

/** What tells each message from the others in a request. */
function wordsOf(text: string): string[] {
  const records = text
    .trimEnd()
    .split("\n")
    .map((line) => fieldsOf(JSON.parse(line)));
  const contents = records.flatMap(({ message, isMeta }) => (isMeta ? [] : [fieldsOf(message).content]));
  const words = contents.map((content) => (typeof content === "string" ? content : fieldsOf(itemsOf(content)[0]).text));
  return [...new Set(words.filter((each) => typeof each === "string"))];
}

async function run({ sandbox, model, ask, fileOf }: Client, name: string) {
  const path = fileOf(SESSION);
  const sample = fs.readFileSync(join(FOLDER, `claude-${name}.jsonl`), "utf8");
  sandbox.write(path, sample.replace(/c1a0de00-[\w-]+/g, SESSION));
  const observe = async () => {
    const report: TranscriptReport = JSON.parse((await sandbox.harn(["transcripts", "check", path, "--json"])).stdout)
      .files[0];
    const prompt = model.prompt();
    await sandbox.tentatively(() => ask(prompt, { resume: SESSION }));
    const request = JSON.stringify(model.requestsFor(prompt).at(-1)?.history ?? []);
    return { report, sent: wordsOf(sample).filter((words) => request.includes(words)).length };
  };
  const before = await observe();
  await sandbox.harn(["transcripts", "repair", path, "--opt-in", "all", "--apply"]);
  const steps = [before, await observe()];
  return {
    client: steps.map(({ sent }) => sent).join(" → "),
    harn: steps.map(({ report }) => `${report.reachable?.now} ${report.findings[0]?.code ?? "ok"}`).join(" → "),
    disagreements: [
      ...steps.flatMap(({ report, sent }) =>
        report.reachable?.now === sent ? [] : `the client sends ${sent} messages`,
      ),
      ...(before.report.status === "ok" && before.sent !== steps[1]?.sent ? ["harn calls it sound"] : []),
    ],
  };
}

export const REPORT_TRIALS: Trial[] = NAMES.map((name) => ({
  name: `reported: ${name.replaceAll("-", " ")}`,
  client: "claude-code",
  run: (client) => run(client, name),
}));
