import fs from "node:fs";
import { dirname, join } from "node:path";
import { hasValues, type Result, type Setting, type Work } from "./measure.js";
import { SessionText, sessionIdAt } from "./transcript-text.js";
import { writeSessions } from "./transcripts.js";

const NODE: Work = { args: ["-e", "0"] };
const FLOOR = join(import.meta.dirname, "floor.cjs");

const sizeBelow = (folder: string) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .reduce((sum, entry) => sum + (entry.isFile() ? fs.statSync(join(entry.parentPath, entry.name)).size : 0), 0);

function sessionOf(index: number, bytes: number): SessionText {
  const session = new SessionText(sessionIdAt(index), Date.UTC(2026, 0, 1));
  session.work(bytes, "src/main.go");
  return session;
}

function machine({ scratch, harn }: Setting, name: string) {
  const env = { CLAUDE_CONFIG_DIR: join(scratch, name, "claude"), HARN_HOME: join(scratch, name, "harn") };
  const folder = join(env.CLAUDE_CONFIG_DIR, "projects/-home-dev-app");
  fs.mkdirSync(folder, { recursive: true });
  const run = (...words: string[]): Work => ({
    args: [harn, "transcripts", ...words, "--json"],
    env,
    isRight: hasValues({ ok: true }),
  });
  const first = {
    ...run("keep", "--all"),
    prepare: () => fs.rmSync(env.HARN_HOME, { recursive: true, force: true }),
  };
  return {
    env,
    folder,
    run,
    first,
    again: run("keep", "--all"),
    remove: () => fs.rmSync(join(scratch, name), { recursive: true }),
  };
}

export function* keepBenchmarks(setting: Setting): Generator<Result> {
  const { bench, scratch, harn } = setting;
  const usual = machine(setting, "usual");
  const paths = writeSessions(usual.folder);
  const times = bench.compare({ base: { args: [FLOOR, ...paths] }, ours: usual.first }, 3, { memory: true });
  const share = sizeBelow(usual.env.HARN_HOME) / sizeBelow(usual.folder);
  times.ours.right &&= share <= 1 / 3;
  const work = `transcripts keep, 300 MB in ${paths.length} files`;
  yield {
    work: `${work}, into ${Math.round(100 * share)}% of that (a third at most)`,
    ...times,
    against: "floor",
    target: 2,
    memoryTarget: 256,
  };
  yield {
    work: `${work}, unchanged`,
    ...bench.compare({ base: NODE, ours: usual.again }, 21),
    against: "node -e 0",
    target: 3,
  };
  usual.remove();

  const part = sessionOf(0, 50e6);
  const { env, folder, first } = machine(setting, "hooked");
  const transcript = join(folder, `${part.id}.jsonl`);
  fs.writeFileSync(transcript, part.text);
  bench.compare({ first, init: { args: [harn, "init", "--user"], env } }, 1);
  // The copying that a hook starts must not slow the next run down.
  const prepare = () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000);
  const hook = (event: object): Work => ({
    args: [join(dirname(harn), "harn-hook.cjs"), "claude-code", "--user"],
    input: JSON.stringify({ session_id: part.id, cwd: scratch, transcript_path: transcript, ...event }),
    isRight: (stdout) => stdout === "",
    env,
  });
  const hooks = bench.compare(
    {
      node: { ...NODE, prepare },
      stop: hook({ hook_event_name: "Stop" }),
      start: { ...hook({ hook_event_name: "SessionStart", source: "resume" }), prepare },
    },
    5,
  );
  yield {
    work: "hook at a stop, 50 MB transcript, keep on",
    ours: hooks.stop,
    base: hooks.node,
    against: "node -e 0",
    target: 3,
  };
  yield {
    work: "hook at a resume, the same",
    ours: hooks.start,
    base: { seconds: 1, mebibytes: 0, right: true },
    against: "one second",
    target: 1,
  };
}

export function* largeKeepBenchmarks(setting: Setting): Generator<Result> {
  const { bench } = setting;
  const many = machine(setting, "many");
  const small = sessionOf(0, 5000);
  const names = Array.from({ length: 10_000 }, (_, at) => join(many.folder, `${sessionIdAt(at)}.jsonl`));
  for (const [at, name] of names.entries()) fs.writeFileSync(name, small.text.replaceAll(small.id, sessionIdAt(at)));
  const list = {
    ...many.run("list", "--all"),
    isRight: (stdout: string) => JSON.parse(stdout).sessions.length === names.length,
  };
  const { base, ...rest } = bench.compare(
    { base: { args: [FLOOR, ...names] }, keep: many.first, "keep, unchanged": many.again, list },
    1,
    { memory: true },
  );
  for (const [verb, ours] of Object.entries(rest))
    yield { work: `transcripts ${verb}, 10,000 sessions`, ours, base, against: "floor", memoryTarget: 256 };
  many.remove();

  const huge = machine(setting, "huge");
  const part = sessionOf(0, 50e6);
  const path = join(huge.folder, `${part.id}.jsonl`);
  for (let count = 0; count < 40; count++) fs.appendFileSync(path, part.text);
  const revive = { ...huge.run("revive", part.id, "--apply"), prepare: () => fs.rmSync(path) };
  const { base: floor, ...verbs } = bench.compare(
    { base: { args: [FLOOR, path] }, keep: huge.first, "revive --apply": revive },
    1,
    { memory: true },
  );
  for (const [verb, ours] of Object.entries(verbs))
    yield { work: `transcripts ${verb}, one session of 2 GB`, ours, base: floor, against: "floor", memoryTarget: 256 };
  huge.remove();
}
