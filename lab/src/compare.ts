// One case: damage a session, resume it, hear harn, repair it, and resume it again.
import fs from "node:fs";
import type { JsonObject } from "@ledger/findings";
import type { FileRepair, TranscriptReport } from "@ledger/transcripts";
import type { Client } from "./clients/client.js";
import { atPace, bytesOf, type Damage, type Pace } from "./damage.js";
import { keysInRequest } from "./messages.js";
import type { Session } from "./script.js";
import type { Result } from "./trial.js";
import { type Resume, Truth } from "./truth.js";

export interface Harm {
  damage?: Damage[];
  /** The client first gets one more prompt, so that the file ends on its turn or on the API's error. */
  isTriedFirst?: boolean;
  /** That prompt is typed into its interactive screen. */
  isOnScreen?: boolean;
  /** It makes no fixture, since its cause would not survive the scrubbing. */
  isUnrecorded?: boolean;
  /** Claude Code's own, for this case alone. */
  settings?: JsonObject | undefined;
}

export interface Comparison extends Result {
  /** The damaged file, and what the client made of it. */
  text: string;
  seen: Resume & { lost: string[] };
  /** Before the repair and after each: how many messages the client sent, or null if it failed, and if it lost any. */
  steps: { sent: number | null; loses: boolean }[];
  /** The session to replay the case from. The sound one will do, unless the client has written to the damaged one. */
  source: { lines: string[]; isDamaged: boolean } | undefined;
}

/** A session that a client wrote, ready to be damaged any number of times. */
export class Bench {
  private constructor(
    private readonly client: Client,
    readonly session: Session,
    private readonly truth: Truth,
  ) {}

  static async for(client: Client, written: Session, pace: Pace): Promise<Bench> {
    const session = { ...written, lines: atPace(written.lines, pace) };
    fs.writeFileSync(session.path, bytesOf(session.lines));
    const { sent } = await resumeAndForget(client, session.id);
    return new Bench(client, session, new Truth(session, sent));
  }

  compare({ damage = [], isTriedFirst, isOnScreen, isUnrecorded, settings }: Harm): Promise<Comparison> {
    const { client, session, truth } = this;
    return client.sandbox.tentatively(async () => {
      fs.writeFileSync(session.path, bytesOf(damage.reduce((lines, harm) => harm(lines), session.lines)));
      if (settings)
        client.sandbox.write(`${client.sandbox.env.CLAUDE_CONFIG_DIR}/settings.json`, JSON.stringify(settings));
      if (isOnScreen) await client.askOnScreen?.(client.model.prompt(), session.id);
      else if (isTriedFirst) await client.ask(client.model.prompt(), { resume: session.id });
      const text = fs.readFileSync(session.path, "utf8");
      const disagreements: string[] = [];
      const first = await this.observe(text, "", disagreements);
      const steps = [first];

      const repair = await this.repair([]);
      if (repair.action === "repaired") {
        const second = await this.observe(text, "after the repair, ", disagreements);
        steps.push(second);
        const promised = first.report.reachable?.after_repair;
        const taken = truth.takenBy(first.resume, second.resume);
        if (!second.resume.failure && promised !== second.resume.sent.length)
          disagreements.push(`harn promised ${promised} after the repair`);
        if (taken.length > 0) disagreements.push(`HARM: the repair took ${taken.join(", ")}`);
        if (second.resume.failure && !first.resume.failure) disagreements.push("HARM: the repair stopped the session");
        if (truth.isJoined(second.resume) && !truth.isJoined(first.resume))
          disagreements.push("HARM: the repair joined two terminals' conversations");
        if (second.report.findings.some(({ fix }) => fix === "safe"))
          disagreements.push("a second repair has work left");
      } else if (repair.action !== "unchanged") disagreements.push(`the repair was ${repair.action}: ${repair.reason}`);

      const before = steps.at(-1) ?? first;
      const offered = before.report.findings.flatMap(({ code, fix, severity }) =>
        fix === "opt-in" && severity !== "note" ? code : [],
      );
      if (offered.length > 0) steps.push(await this.optIn([...new Set(offered)], before.resume, text, disagreements));
      if (isTriedFirst && first.resume.isRefused) {
        const { failure, sent } = (steps.at(-1) ?? first).resume;
        const missing = first.resume.sent.filter((key) => key.startsWith("prompt") && !sent.includes(key));
        if (!first.report.stuck) disagreements.push(`the client is stuck: ${first.resume.failure}`);
        if (failure) disagreements.push(`no repair frees it: ${failure}`);
        else if (missing.length > 0) disagreements.push(`HARM: it goes on without ${missing.join(", ")}`);
      }
      const lines = isTriedFirst ? text.trimEnd().split("\n") : session.lines;
      return {
        client: steps.map(({ resume }) => (resume.failure ? "fails" : resume.sent.length)).join(" → "),
        harn: steps.map(({ report }) => verdictOf(report)).join(" → "),
        disagreements,
        text,
        seen: { ...first.resume, lost: first.lost },
        steps: steps.map(({ resume, lost }) => ({
          sent: resume.failure ? null : resume.sent.length,
          loses: lost.length > 0,
        })),
        source: isUnrecorded ? undefined : { lines, isDamaged: isTriedFirst === true },
      };
    });
  }

  private async observe(text: string, when: string, disagreements: string[]) {
    const report = await this.harn<TranscriptReport>("check");
    const resume = await resumeAndForget(this.client, this.session.id);
    const lost = this.truth.lostBy(resume, text);
    const isAlarmed = report.status !== "ok";
    const disagree = (what: string) => disagreements.push(when + what);
    // With no message left in the file, there is nothing to resume and nothing to lose.
    if (resume.failure && !isAlarmed && lost.length + resume.sent.length > 0)
      disagree(`the client fails: ${resume.failure}`);
    if (!resume.failure && lost.length > 0 && !isAlarmed) disagree(`the client loses ${lost.join(", ")}`);
    if (!resume.failure && lost.length === 0 && isAlarmed) disagree("the client loses nothing");
    if (!resume.failure && report.stuck) disagree("the client is not stuck");
    if (!resume.failure && report.reachable?.now !== resume.sent.length)
      disagree(`the client sends ${resume.sent.length} messages, not ${report.reachable?.now}`);
    return { report, resume, lost };
  }

  private async optIn(codes: string[], before: Resume, text: string, disagreements: string[]) {
    const { action, reason, reachable, saved_branch: saved } = await this.repair(["--opt-in", codes.join(",")]);
    const report = await this.harn<TranscriptReport>("check");
    const resume = await resumeAndForget(this.client, this.session.id);
    if (action !== "repaired") disagreements.push(`the repair on request was ${action}: ${reason}`);
    else if (resume.failure || report.stuck)
      disagreements.push(`still stuck after the repair on request: ${resume.failure}`);
    else if (reachable?.after_repair !== resume.sent.length)
      disagreements.push(`harn promised ${reachable?.after_repair} after the repair on request`);
    const other = saved ? (await resumeAndForget(this.client, saved.session_id)).sent : [];
    const taken = before.sent.filter((key) => !resume.sent.includes(key) && !other.includes(key));
    if (codes.join() === "stale_branch" && taken.length > 0)
      disagreements.push(`HARM: no session has ${taken.join(", ")} any more`);
    return { report, resume, lost: this.truth.lostBy(resume, text).filter((key) => !other.includes(key)) };
  }

  private repair(flags: string[]): Promise<FileRepair> {
    return this.harn("repair", "--apply", ...flags);
  }

  private async harn<T>(verb: string, ...flags: string[]): Promise<T> {
    // harn takes a file that was written a moment ago for one that is still open.
    const dayAgo = new Date(Date.now() - 86_400_000);
    fs.utimesSync(this.session.path, dayAgo, dayAgo);
    const { stdout, stderr } = await this.client.sandbox.harn([
      "transcripts",
      verb,
      this.session.path,
      "--json",
      ...flags,
    ]);
    const file = stdout && JSON.parse(stdout).files?.[0];
    if (!file) throw new Error(`harn transcripts ${verb} failed: ${stdout}${stderr}`);
    return file;
  }
}

function resumeAndForget({ sandbox, model, ask }: Client, resume: string): Promise<Resume & { isRefused: boolean }> {
  return sandbox.tentatively(async () => {
    const prompt = model.prompt();
    const { status, stderr } = await ask(prompt, { resume });
    const requests = model.requestsFor(prompt);
    const last = requests.at(-1);
    // What a client takes out after a refusal is the API's doing, and not the file's.
    const sent = keysInRequest((requests.find(({ refusal }) => refusal) ?? last)?.history ?? []).filter(
      (key) => key !== prompt,
    );
    const silence =
      status === null ? "it hangs" : stderr.trim().split("\n").at(-1)?.slice(0, 120) || "it sends nothing";
    return { sent, failure: last ? last.refusal : silence, isRefused: last?.refusal !== undefined };
  });
}

function verdictOf({ status, reachable, findings }: TranscriptReport): string {
  const codes = new Set(findings.flatMap(({ code, severity }) => (severity === "note" ? [] : code)));
  return `${reachable?.now ?? "?"} ${status === "ok" ? "ok" : [...codes].join("+")}`;
}
