import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import type { Installed } from "../install.js";
import type { MockModel } from "../mock/model.js";
import type { Sandbox } from "../sandbox.js";
import type { Client, OpenOptions } from "./client.js";
import { Conversation } from "./conversation.js";

export function claudeCode(installed: Installed, sandbox: Sandbox, model: MockModel): Client {
  // Where harn looks to learn which release will resume a session.
  fs.symlinkSync(installed.command.at(-1) as string, join(sandbox.bin, "claude"));
  const settingOf = ({ cwd, env }: OpenOptions) => ({
    cwd,
    env: {
      CLAUDE_CODE_TMPDIR: sandbox.env.TMPDIR,
      ANTHROPIC_API_KEY: "dummy",
      ANTHROPIC_BASE_URL: model.url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      ...model.proxySettings,
      ...env,
    },
  });
  const command = [
    ...installed.command,
    ...["--allowedTools", "Bash,Write,Edit", "--output-format", "stream-json", "--verbose", "-p"],
  ];
  return {
    installed,
    sandbox,
    model,
    async open(options = {}) {
      const sessionId = options.resume ?? randomUUID();
      const session = [options.resume ? "--resume" : "--session-id", sessionId];
      const talk = new Conversation(
        sandbox.start([...command, "--input-format", "stream-json", ...session], settingOf(options)),
      );
      // Once this is answered, the client has read the session.
      talk.send({ type: "control_request", request_id: "ready", request: { subtype: "initialize" } });
      await talk.until(({ type }) => type === "control_response");
      const say = async (content: string) => {
        talk.send({ type: "user", message: { role: "user", content } });
        await talk.until(({ type }) => type === "result");
      };
      return { sessionId, say, compact: () => say("/compact"), close: () => talk.close() };
    },
    ask: (prompt, options = {}) =>
      sandbox.run([...command, prompt, ...(options.resume ? ["--resume", options.resume] : [])], settingOf(options)),
    askLatest: (prompt, cwd) => sandbox.run([...command, prompt, "--continue"], settingOf({ cwd })),
    fileOf: (sessionId) =>
      join(sandbox.env.CLAUDE_CONFIG_DIR, "projects", sandbox.project.replace(/[^a-z\d]/gi, "-"), `${sessionId}.jsonl`),
  };
}
