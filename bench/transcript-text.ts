// Claude Code transcripts shaped like public ones: most bytes are tool results, stored twice, and text packs about 5 to 1.

const WORDS = Array.from({ length: 400 }, (_, index) =>
  (Math.imul(index + 1, 2654435761) >>> 0).toString(36).slice(0, 3 + (index % 5)),
);

let seed = 1;
function next(limit: number): number {
  seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
  return (seed >>> 8) % limit;
}

const CODE_LINES = Array.from({ length: 20_000 }, (_, index) => {
  const [a, b, c, d] = Array.from({ length: 4 }, () => WORDS[next(WORDS.length)]);
  return index % 4 === 0
    ? `func ${a}(${b} string) {`
    : `\t${a} := ${b}.${c}("${d}", ${index})${index % 97 === 0 ? " // → é" : ""}`;
});

export function code(lines: number): string {
  const start = next(CODE_LINES.length - lines);
  return CODE_LINES.slice(start, start + lines).join("\n");
}

/** One session, which grows turn by turn. */
export class SessionText {
  text = "";
  private count = 0;

  constructor(
    readonly id: string,
    public time: number,
  ) {}

  /** Adds about `bytes` of work that ends in an edit of `path`, and gives what that wrote. */
  work(bytes: number, path: string): string {
    const end = this.text.length + bytes;
    this.add("user", { content: `Please work on ${path}.` });
    while (this.text.length < end)
      this.call(next(3) === 0 ? "Bash" : "Read", { file_path: path }, code(next(8) === 0 ? 600 : 10 + next(80)));
    const content = code(20);
    this.call("Write", { file_path: `/home/dev/app/${path}`, content }, "Written.");
    return content;
  }

  private call(name: string, input: object, output: string): void {
    const id = `toolu_${this.id.slice(0, 8)}_${this.count}`;
    const usage = { input_tokens: next(9000), cache_read_input_tokens: next(90_000), output_tokens: next(900) };
    this.add("assistant", { id: `msg_${id}`, content: [{ type: "text", text: code(3) }], usage });
    this.add("assistant", { id: `msg_${id}`, content: [{ type: "tool_use", id, name, input }], usage });
    this.add("progress", undefined, { data: { type: "hook_progress", hookEvent: "PostToolUse" } });
    this.add(
      "user",
      { content: [{ tool_use_id: id, type: "tool_result", content: output }] },
      { toolUseResult: { stdout: output } },
    );
  }

  private add(type: string, message: object | undefined, rest: object = {}): void {
    const uuidAt = (index: number) => `${this.id.slice(0, 24)}${String(index).padStart(12, "0")}`;
    const parentUuid = this.count === 0 ? null : uuidAt(this.count);
    this.time += 500;
    const envelope = {
      parentUuid,
      isSidechain: false,
      cwd: "/home/dev/app",
      sessionId: this.id,
      version: "2.1.40",
      type,
    };
    const body = {
      message: message && { role: type, ...message },
      uuid: uuidAt(++this.count),
      timestamp: new Date(this.time),
    };
    this.text += `${JSON.stringify({ ...envelope, ...body, ...rest })}\n`;
  }
}

export function sessionIdAt(index: number): string {
  return `${String(index).padStart(8, "0")}-1111-4222-8333-444455556666`;
}
