import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fieldsOf, type JsonObject } from "@ledger/findings";

/** A running client that speaks JSON lines. */
export class Conversation {
  private readonly lines: AsyncIterator<string>;
  private readonly closed: Promise<unknown>;
  private stderr = "";

  constructor(private readonly child: ChildProcessWithoutNullStreams) {
    this.lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    this.closed = once(child, "close");
    child.stderr.on("data", (chunk) => {
      this.stderr += chunk;
    });
  }

  send(message: JsonObject): void {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  async until(isWanted: (message: JsonObject) => boolean): Promise<JsonObject> {
    for (let line = await this.lines.next(); !line.done; line = await this.lines.next()) {
      const message = fieldsOf(line.value.startsWith("{") && JSON.parse(line.value));
      if (isWanted(message)) return message;
    }
    throw new Error(`the client ended early: ${this.stderr.slice(-500)}`);
  }

  async close(): Promise<void> {
    this.child.stdin.end();
    await this.closed;
  }
}
