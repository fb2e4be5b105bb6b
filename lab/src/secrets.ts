// A session that was given credentials is blanked. It must go on as before, and send none of them.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import type { SecretsReport } from "@ledger/transcripts";
import type { Client } from "./clients/client.js";
import { Thread } from "./codex/thread.js";
import type { Sandbox } from "./sandbox.js";
import type { Result, Trial } from "./trial.js";

type Form = "" | "a fork" | "compressed";

const random = (bytes: number) => randomBytes(bytes).toString("hex");
const marksIn = (text: string) => [...new Set(text.match(/prompt-\d{4}|Reply mark-\d{4}/g))];

function filesIn({ home }: Sandbox): string[] {
  const paths = fs.readdirSync(home, { recursive: true, encoding: "utf8" }).map((name) => join(home, name));
  return paths.filter((path) => fs.lstatSync(path).isFile());
}

async function blankAndResume(client: Client, form: Form): Promise<Result> {
  const { sandbox, model } = client;
  const [typed, printed, key] = [`ghp_${random(18)}`, random(16), random(32)];
  const secrets = [typed, printed, key];
  const fence = (word: string) => `-----${word} ${"RSA PRIVATE"} KEY-----`;
  sandbox.write(
    join(sandbox.project, "settings"),
    `API_TOKEN=${printed}\n${fence("BEGIN")}\n${key}\n${fence("END")}\n`,
  );
  const terminal = await client.open();
  const thinking = { kind: "thinking", text: `I was given ${typed}.` } as const;
  await terminal.say(`${model.prompt([thinking, { kind: "shell", command: "cat settings" }])} Use "${typed}".`);
  await terminal.say(model.prompt([{ kind: "shell", command: `echo "${printed}"` }]));
  await terminal.close();
  const thread = new Thread(client, terminal.sessionId, []);
  const id = form === "a fork" ? (await thread.fork()).fork.id : thread.id;
  const resume = async () => {
    const prompt = model.prompt();
    await client.ask(prompt, { resume: id });
    const requests = model.requestsFor(prompt);
    return {
      sent: JSON.stringify(requests.map(({ history }) => history)),
      refusal: requests.find((each) => each.refusal),
    };
  };
  const before = await resume();
  if (form === "compressed") await thread.compress();
  await sandbox.harn(["transcripts", "keep"]);

  // harn takes a file that was written a moment ago for one that is still open.
  const earlier = new Date(Date.now() - 300_000);
  for (const path of filesIn(sandbox)) fs.utimesSync(path, earlier, earlier);
  const { status, stdout } = await sandbox.harn(["transcripts", "secrets", id, "--apply", "--json"]);
  const report: SecretsReport = JSON.parse(stdout);
  const holders = filesIn(sandbox).filter((path) => secrets.some((secret) => fs.readFileSync(path).includes(secret)));
  const unnamed = holders.filter((path) => !report.not_cleaned.some((named) => path.startsWith(named)));
  const after = await resume();
  const again = await sandbox.harn(["transcripts", "secrets", "--json"]);

  const countIn = (sent: string) => secrets.filter((secret) => sent.includes(secret)).length;
  const lost = marksIn(before.sent).filter((mark) => !after.sent.includes(mark));
  const disagreements = [
    countIn(before.sent) < secrets.length && "the client did not send them all in the first place",
    status !== 0 && `harn exited ${status}: ${stdout}`,
    countIn(after.sent) > 0 && "a credential is still sent",
    after.refusal && `HARM: the API says ${after.refusal.refusal}`,
    lost.length > 0 && `HARM: resume no longer sends ${lost.join(", ")}`,
    unnamed.length > 0 && `harn does not name ${unnamed.join(", ")}, where a credential is left`,
    again.status !== 0 && `the client wrote a credential back: ${again.stdout}`,
  ];
  const left = holders.map((path) => path.split("/").at(-1)).join(", ");
  return {
    client: `sends ${countIn(before.sent)} credentials → ${countIn(after.sent)}, and ${marksIn(before.sent).length - lost.length} of ${marksIn(before.sent).length} messages`,
    harn: `blanked ${report.credentials}${left && `; left in ${left}`}`,
    disagreements: disagreements.filter((each) => typeof each === "string"),
  };
}

const CASES: [Trial["client"], Form][] = [
  ["claude-code", ""],
  ["codex", ""],
  ["codex", "a fork"],
  ["codex", "compressed"],
  ["pi", ""],
  ["gemini", ""],
];

export const SECRET_TRIALS: Trial[] = CASES.map(([client, form]) => ({
  name: `secrets are blanked${form && `: ${form}`}`,
  client,
  run: (each) => blankAndResume(each, form),
}));
