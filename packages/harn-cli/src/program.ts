import { HarnError, printable } from "@ledger/findings";
import { CommanderError, InvalidArgumentError, Command as Parser } from "commander";
import type { Command, Flags, Invocation } from "./command.js";
import { COMMANDS, GROUPS } from "./commands/index.js";
import type { Host } from "./host.js";
import { writeJson } from "./output/json.js";
import { Terminal } from "./output/terminal.js";

const INTERRUPTED = 130;

/** Runs one harn command line and returns its exit code. Every failure ends here, as one line. */
export async function run(argv: readonly string[], host: Host): Promise<number> {
  const json = argv.includes("--json");
  const terminal = new Terminal(host, { silent: json });
  const invocation: Invocation = { host, flags: { json }, args: [], terminal, runAnother: run };
  let command = COMMANDS.find(({ path }) => path.every((word, index) => argv[index] === word));
  try {
    const parsed = parse(argv, host);
    if (!parsed) return 0;
    command = parsed.command;
    Object.assign(invocation, { flags: parsed.flags, args: parsed.args });
    const outcome = await command.run(invocation);
    terminal.clearProgress();
    if (json) writeJson(host.stdout, outcome.json);
    return outcome.exitCode;
  } catch (error) {
    terminal.clearProgress();
    const { exitCode, code, message } = describeFailure(error, command);
    host.stderr.write(`harn: ${printable(message)}\n`);
    if (json)
      writeJson(host.stdout, { ok: false, exitCode, ...command?.failureKeys?.(invocation), error: message, code });
    return exitCode;
  }
}

function describeFailure(error: unknown, command: Command | undefined) {
  if (error instanceof HarnError) {
    return { exitCode: command?.callerErrors?.includes(error.code) ? 1 : 2, code: error.code, message: error.message };
  }
  if (error instanceof Error && error.name === "AbortError") {
    return { exitCode: INTERRUPTED, code: "interrupted", message: "interrupted before anything was replaced" };
  }
  return { exitCode: 2, code: "internal_error", message: `internal error: ${error}` };
}

/** Undefined when the command line only asked for help or the version. */
function parse(argv: readonly string[], host: Host) {
  let parsed: { command: Command; flags: Flags; args: string[] } | undefined;
  const root = new Parser("harn")
    .description("fsck for the records that coding agents leave behind")
    .version(host.version, "-V, --version", "print the version")
    .addHelpText("after", "\nStart with `harn doctor` in a project, or `harn demo` anywhere.")
    .exitOverride()
    .configureOutput({
      writeOut: (text) => host.stdout.write(text),
      writeErr: (text) => host.stderr.write(text),
      outputError: () => {},
    });
  for (const command of COMMANDS) {
    addCommand(root, command).action((...received: unknown[]) => {
      const parser = received.at(-1) as Parser;
      parsed = { command, flags: parser.opts<Flags>(), args: parser.args };
    });
  }

  try {
    root.parse(argv.length > 0 ? argv : ["--help"], { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    const reason = error.code === "commander.help" ? "name one of the commands above" : error.message;
    throw new HarnError("bad_argument", `${reason.replace(/^error: /, "").replace(/\n\(Did/, " (did")} (see --help)`);
  }
  return parsed;
}

function addCommand(root: Parser, command: Command): Parser {
  let parser = root;
  for (const word of command.path) {
    parser = parser.commands.find((known) => known.name() === word) ?? parser.command(word).summary(GROUPS[word] ?? "");
  }
  parser.summary(command.summary).description(command.description);
  if (command.argument) parser.argument(command.argument);
  for (const [flag, meaning] of Object.entries(command.options)) {
    if (flag.includes("<")) parser.option(flag, meaning, requireValue);
    else parser.option(flag, meaning);
  }
  return parser
    .option("--json", "print one JSON document, and nothing else")
    .addHelpText("after", () => helpTail(command));
}

// `--repo-root "$UNSET" --json` must not quietly mean some other project.
function requireValue(value: string): string {
  if (value.trim() === "" || value.startsWith("--")) throw new InvalidArgumentError("It needs a value.");
  return value;
}

function helpTail({ examples, exitCodes }: Command): string {
  const codes = Object.entries(exitCodes).map(([code, meaning]) => `  ${code}  ${meaning}`);
  return ["", "Examples:", ...examples.map((example) => `  ${example}`), "", "Exit codes:", ...codes].join("\n");
}
