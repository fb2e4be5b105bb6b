// zsh is the shell of macOS, so agents there write its forms.

/** Words before a command that still let it be a function or a builtin. */
export const MODIFIER = /^(?:noglob|nocorrect|-)$/;

/** `>!`, `>>|`, `>&!`, `&>>!`, `>>&` and the rest. Bash would take the `!` for the file, or the `|` for a pipe. */
const REDIRECTION = /(?<![\\>])(>>?)(&?)([!|]?)/g;

/** Quoted text is changed as well, which does no harm to a script that is never run. */
export function withBashRedirections(source: string): string {
  return source.replace(REDIRECTION, (whole, arrows: string, both: string, force: string, at: number) => {
    if (whole === ">&" || (whole === ">|" && source[at - 1] !== "&")) return whole;
    return both || force ? arrows : whole;
  });
}
