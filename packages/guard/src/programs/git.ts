import { join, relative } from "node:path";
import { ancestorsOf, runGit } from "@ledger/project";
import { statOf } from "../disk.js";
import { locate } from "../files.js";
import { pathsInDiff } from "../patch.js";
import { matchesGlob } from "../patterns.js";
import { SESSION_LEDGER, stepsTo } from "../protected.js";
import { asLines, isKnown, UNKNOWN } from "../unknown.js";
import type { Call, Program } from "./call.js";
import { parseOptions } from "./options.js";

function topLevelOf(cwd: string): string {
  return [...ancestorsOf(cwd)].find((folder) => statOf(join(folder, ".git"))) ?? UNKNOWN;
}

/** The protected paths that these pathspecs cover, and whether one of them spells the path or its folder out. */
function covered({ cwd, files }: Call, pathspecs: string[]): { path: string; isNamed: boolean }[] {
  const pathOf = (spec: string) =>
    /^:(\/|\(top\))/.test(spec) ? locate(topLevelOf(cwd), spec.replace(/^:(\/|\(top\))/, "")) : locate(cwd, spec);
  const exclusions = pathspecs.flatMap((spec) => /^:(?:[!^]|\(exclude\))(.*)/s.exec(spec)?.[1] ?? []).map(pathOf);
  const covers = (spec: string, path: string) => matchesGlob(spec, path) || path.startsWith(`${spec}/`);
  const found = pathspecs.map(pathOf).flatMap((spec) => {
    const fixed = spec.replace(/\/[^/]*[*?[].*/s, "");
    const inside = files.below(fixed).map(({ area, steps }) => ({ area, path: join(fixed, steps) }));
    return [
      { path: spec, isNamed: true },
      ...inside.flatMap(({ area, path }) => (covers(spec, path) ? { path, isNamed: !!stepsTo(area, fixed) } : [])),
    ];
  });
  return found.filter(({ path }) => !exclusions.some((spec) => covers(spec, path)));
}

/** Two letters as `git status` gives them, or none for a file that is as committed. */
function statusOf(path: string, { cwd, env }: Call): string {
  const args = ["--no-optional-locks", "-c", "core.fsmonitor=false", "status", "--porcelain", "--ignored", "-uall"];
  const { ok, output } = runGit([...args, "--", path], { cwd, env }, { timeoutMs: 2000 });
  return ok ? output.slice(0, 2) : "";
}

/** Objects to what is named, and to a wider sweep if git says that it would reach the session ledger. */
function sweep(call: Call, pathspecs: string[], reaches: RegExp, { evenIfNamed = false } = {}): void {
  for (const { path, isNamed } of covered(call, pathspecs)) {
    const needsProof = (evenIfNamed || !isNamed) && isKnown(path + call.cwd);
    const mayMatter = isNamed || path.endsWith(SESSION_LEDGER.segments.join("/"));
    if (!needsProof || (mayMatter && reaches.test(statusOf(path, call)))) call.files.remove(path);
  }
}

const UNCOMMITTED = /[MA]/;

const SUBCOMMANDS: Record<string, Program> = {
  checkout(call) {
    const options = parseOptions(call.args, "b B orphan");
    sweep(
      call,
      options.has("f force") && !call.args.includes("--") ? [...options.operands, ":/"] : options.operands,
      UNCOMMITTED,
    );
  },
  restore(call) {
    const options = parseOptions(call.args, "s source");
    if (!options.has("S staged") || options.has("W worktree")) sweep(call, options.operands, UNCOMMITTED);
  },
  reset(call) {
    if (call.args.includes("--hard")) sweep(call, [":/"], UNCOMMITTED);
  },
  rm(call) {
    const options = parseOptions(call.args);
    if (!options.has("cached n dry-run")) sweep(call, options.operands, /^(?![?!])/);
  },
  mv(call) {
    if (!parseOptions(call.args).has("n dry-run")) call.run(["mv", ...call.args], { cwd: call.cwd });
  },
  stash(call) {
    const { operands } = parseOptions(call.args, "m message");
    if (operands[0] === "push" || call.args[0] === "--")
      for (const { path, isNamed } of covered(call, operands)) if (isNamed) call.files.remove(path);
  },
  clean(call) {
    const options = parseOptions(call.args, "e exclude");
    if (options.has("n dry-run e exclude")) return;
    const reaches = options.has("X") ? /!!/ : options.has("x") ? /[?!]/ : /\?\?/;
    sweep(call, options.operands.length > 0 ? options.operands : ["."], reaches, { evenIfNamed: true });
  },
  apply({ args, cwd, files, input }) {
    if (parseOptions(args).has("check stat numstat cached")) return;
    for (const path of pathsInDiff(input, 1)) files.write(locate(cwd, path));
  },
  "rev-parse": ({ args, cwd }) => (args.includes("--show-toplevel") ? asLines([topLevelOf(cwd)]) : undefined),
  "ls-files"(call) {
    const options = parseOptions(call.args);
    const found = covered(call, options.operands.length > 0 ? options.operands : ["."]);
    const wanted = options.has("o others") ? /[?!]/ : /^(?![?!])/;
    const listed = found.filter(({ path }) => statOf(path)?.isFile() && wanted.test(statusOf(path, call)));
    return asLines([...listed.map(({ path }) => relative(call.cwd, path)), UNKNOWN]);
  },
  grep: (call) => call.run(["grep", "-r", ...call.args], { cwd: call.cwd }),
};

export function git(call: Call): ReturnType<Program> {
  const options = parseOptions(call.args, "C c git-dir work-tree", { inOrder: true });
  const [name = "", ...args] = options.operands;
  const cwd = options.values("C").reduce(locate, call.cwd);
  for (const path of parseOptions(args).values("output")) call.files.write(locate(cwd, path));
  return Object.hasOwn(SUBCOMMANDS, name) ? SUBCOMMANDS[name]?.({ ...call, args, cwd }) : undefined;
}
