import type { Installed } from "../install.js";
import { messagesApi } from "../mock/messages-api.js";
import { MockModel } from "../mock/model.js";
import { responsesApi } from "../mock/responses-api.js";
import { Sandbox } from "../sandbox.js";
import { claudeCode } from "./claude-code.js";
import type { Client } from "./client.js";
import { codex } from "./codex.js";

/** Lends `work` the client in a new sandbox, and removes that afterwards. */
export async function withClient<T>(installed: Installed, work: (client: Client) => Promise<T>): Promise<T> {
  const isCodex = installed.name === "codex";
  const model = await new MockModel(isCodex ? responsesApi : messagesApi).listen();
  const sandbox = new Sandbox();
  try {
    return await work((isCodex ? codex : claudeCode)(installed, sandbox, model));
  } finally {
    model.close();
    sandbox.remove();
  }
}
