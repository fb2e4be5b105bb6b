// What the library calls of JavaScript, Python, Perl, Ruby and PHP do to files, and which of them give a path.
import { basename, dirname } from "node:path";
import { locate } from "../files.js";
import { expandGlob } from "../patterns.js";
import type { Call } from "../programs/call.js";
import { isKnown } from "../unknown.js";
import { ANY, combine, joinPaths, type Value } from "./values.js";

export interface Invocation {
  /** With its owner where that is a plain name, and without `Sync`: `os.remove`, `.unlink`, `open`. */
  name: string;
  /** The value that a method is called on, if it is known to be text or a path. */
  receiver: Value | undefined;
  args: Value[];
  /** The arguments as written, for flags that are no strings. */
  source: string;
}

/** `call.cwd` may be changed. */
type Rule = [name: RegExp, follow: (args: Value[], call: Call, source: string) => Value | undefined];

function each(value: Value | undefined, act: (text: string) => unknown): undefined {
  for (const text of value ?? []) if (text !== "") act(text);
}

function write([paths]: Value[], { files, cwd }: Call): undefined {
  each(paths, (path) => files.write(locate(cwd, path)));
}

function running(...command: string[]): Rule[1] {
  return ([sources, targets = ANY], call) =>
    each(sources, (source) =>
      each(targets, (target) => call.run([...command, "--", source, target], { cwd: call.cwd })),
    );
}

function remove(args: Value[], { files, cwd }: Call): undefined {
  each(args.flat(), (path) => files.remove(locate(cwd, path), { recursive: true }));
}

function open(args: Value[], call: Call, source: string): undefined {
  const isWriteMode = (text: string) => /^(?:[wax][bt+x]*|r[bt]?\+[bt]?|\+?>>?|\+<)(?::.*)?$/.test(text.trim());
  const texts = args.flat();
  if (texts.some(isWriteMode) || /O_(WRONLY|RDWR|TRUNC|APPEND)|(write|append|inplace) [:=] [tT1]/.test(source))
    write([texts], call);
  // Perl's two-argument form has the mode in front of the name.
  write([texts.flatMap((text) => /^\s*\+?>>?\s*(.+)/s.exec(text)?.[1] ?? [])], call);
}

function execute([command = [], rest = []]: Value[], call: Call, source: string): undefined {
  const isList =
    source.startsWith("[") ||
    /^\S+ , \[/.test(source) ||
    (command.length > 1 && command.every((word) => !/\s/.test(word)));
  if (isList) call.run([...command, ...rest], { cwd: call.cwd });
  else each(command, (text) => call.runShell(text, [], { cwd: call.cwd }));
}

function glob([patterns = []]: Value[], { cwd, files }: Call): Value {
  return patterns.flatMap((pattern) => expandGlob(pattern, cwd, files));
}

/** A method of a path is looked up as `path.<method>`, with the path as its first argument. */
const RULES: Rule[] = [
  [
    /(^|\.)((write|append|output)(Text)?File|writeJson|createWriteStream|truncate|file_put_contents|to_json|to_csv)$/,
    write,
  ],
  [/^(File|IO|Bun|path)\.(bin)?write(_text|_bytes)?$/, write],
  [/(^|\.)(f?open|sysopen|FileInput)$|^(File\.new|fileinput\.input)$/, open],
  [
    /(^|\.)(unlink|rm|rm_[rf]+|rmtree|remove_tree|removedirs|emptyDir)$|^((os|Deno|fs|fse|FileUtils)\.)?remove$|^(File|path)\.delete$/,
    remove,
  ],
  [/(^|\.)renames?$|^os\.replace$/, running("mv", "-T")],
  [/(^|\.)(move|mv)$/, running("mv")],
  [/(^|\.)(copyFile|copyfile|copytree)$|^(?!FileUtils).*\bcp$/, running("cp", "-rT")],
  [/(^|\.)(copy2?|cp|cp_r)$/, running("cp", "-r")],
  [
    /(^|\.)(exec|execFile|spawn|system|popen|Popen|check_call|check_output|shell_exec)$|^(subprocess\.)?(run|call)$/,
    execute,
  ],
  [
    /(^|\.)chdir$/,
    ([folders], call) => each(folders, (folder) => Object.assign(call, { cwd: locate(call.cwd, folder) })),
  ],
  [/(^|\.)(cwd|getcwd|pwd)$/, (_args, { cwd }) => [cwd]],
  [/(^|\.)(mkdtemp|mktmpdir|TemporaryDirectory|tmpdir|gettempdir)$/, (_args, { files }) => [files.makeScratch()]],
  [
    /(^|\.)(getenv|environ\.get|ENV\.fetch)$/,
    ([names = [], fallback = []], call) => [...names.map(call.variable), ...fallback],
  ],
  [/^path\.glob$/, (args, call) => glob([joinPaths(args)], call)],
  [/(^|\.)i?glob$/, glob],
  [
    /(^|\.)(join|joinpath|resolve|Path|Pathname(\.new)?|catfile)$/,
    (args) => (args.length > 0 ? joinPaths(args) : ["."]),
  ],
  [
    /(^|\.)(str|String|toString|to_s|abspath|absolute|realpath|normpath|normalize|expanduser|expand_path|fspath|sorted|list|URL)$/,
    ([paths]) => paths,
  ],
  [/(^|\.)(dirname|parent)$/, ([paths]) => paths?.map((path) => (isKnown(basename(path)) ? dirname(path) : path))],
  [/^path\.with_name$/, (args) => combine(args, (path, name) => `${dirname(path)}/${name}`)],
  [/^path\.with_suffix$/, (args) => combine(args, (path, suffix) => path.replace(/(\.[^./]*)?$/, () => suffix))],
];

/** Tells `files` what the call would change, and gives its value. */
export function followCall({ name, receiver, args, source }: Invocation, call: Call): Value {
  const method = name.replace(/.*\./, "");
  // With two arguments it replaces text, and with one it renames a path.
  const asMethod = `path.${method === "replace" && args.length === 1 ? "rename" : method}`;
  const rule = RULES.find(([pattern]) => pattern.test(receiver ? asMethod : name));
  const isRenameOfUnknown = !rule && method === "replace" && args.length === 1;
  if (isRenameOfUnknown || (method === "rename" && !receiver && args.length === 1)) return write(args, call) ?? ANY;
  return rule?.[1](receiver ? [receiver, ...args] : args, call, source) ?? ANY;
}
