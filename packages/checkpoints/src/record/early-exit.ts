// Whether a shell script always ends before it gets to what follows. In doubt it does not: a false alarm is worse.
import { type Command, parse, type Statement } from "unbash";

/** The line of the first `exit`, or `exec` of a program, that no condition, loop, function or subshell holds. */
export function earlyExitIn(script: string): number | undefined {
  const { commands, errors } = parse(script);
  const understoodUpTo = errors?.[0]?.pos ?? script.length;
  const certain = commands.flatMap(({ command, background }) => (background ? [] : (alwaysRunBy(command) ?? [])));
  const exit = certain.find(endsScript)?.name;
  return exit && exit.pos < understoodUpTo ? script.slice(0, exit.pos).split("\n").length : undefined;
}

/** The simple command that runs in the script's own shell, whatever happens. */
function alwaysRunBy(node: Statement["command"] | undefined): Command | undefined {
  if (node?.type === "Command") return node;
  const startsWithIt = node?.type === "AndOr" || (node?.type === "Pipeline" && node.commands.length === 1);
  return startsWithIt ? alwaysRunBy(node.commands[0]) : undefined;
}

/** With only redirections, `exec` goes on. */
function endsScript({ name, args }: Command): boolean {
  return name?.text === "exit" || (name?.text === "exec" && args.length > 0);
}
