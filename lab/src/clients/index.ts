import type { Installed } from "../install.js";
import { geminiApi } from "../mock/gemini-api.js";
import { messagesApi } from "../mock/messages-api.js";
import { MockModel } from "../mock/model.js";
import { responsesApi } from "../mock/responses-api.js";
import { Sandbox } from "../sandbox.js";
import { claudeCode } from "./claude-code.js";
import type { Client } from "./client.js";
import { codex } from "./codex.js";
import { gemini } from "./gemini.js";
import { pi, piApi } from "./pi.js";

const CLIENTS = {
  "claude-code": [claudeCode, messagesApi],
  codex: [codex, responsesApi],
  pi: [pi, piApi],
  gemini: [gemini, geminiApi],
} as const;

/** Lends `work` the client in a new sandbox, and removes that afterwards. */
export async function withClient<T>(installed: Installed, work: (client: Client) => Promise<T>): Promise<T> {
  const [clientFor, api] = CLIENTS[installed.name];
  const model = await new MockModel(api).listen();
  const sandbox = new Sandbox();
  try {
    return await work(clientFor(installed, sandbox, model));
  } finally {
    model.close();
    sandbox.remove();
  }
}
