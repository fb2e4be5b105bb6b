import os from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { tempDir, write } from "../../../test-support/files.js";
import { Thread } from "../src/index.js";

function moduleOf(task) {
  const library = pathToFileURL(join(import.meta.dirname, "../dist/index.js"));
  const text = `import { threadId } from "node:worker_threads"; import { serveTask } from "${library}"; serveTask(${task});`;
  return pathToFileURL(write(join(tempDir(), "task.mjs"), text));
}

test("tasks end in order, with their news, and one that throws does not end the thread", async () => {
  const thread = Thread.demand(
    moduleOf(`async (ms, tell) => {
      tell(ms);
      await new Promise((resolve) => setTimeout(resolve, ms));
      if (ms === 1) throw new Error("one");
      return -ms;
    }`),
  );
  const news = [];
  const results = await Promise.allSettled(
    [40, 1, 2].map((ms) => thread.run(ms, { onNews: (n) => news.push([ms, n]) })),
  );
  await thread.stop();
  expect(results.map(({ value, reason }) => value ?? reason.message)).toEqual([-40, "one", -2]);
  expect(news.join(" ")).toBe("40,40 1,1 2,2");
});

test.each([
  ["is missing", () => pathToFileURL(join(tempDir(), "absent.mjs")), /Cannot find module/],
  ["exits", () => moduleOf("() => process.exit()"), /has ended/],
])("a thread whose module %s fails every task, and is not lent again", async (_, make, message) => {
  const module = make();
  const thread = Thread.demand(module);
  await expect(thread.run(0)).rejects.toThrow(message);
  await expect(thread.run(0)).rejects.toThrow(message);
  thread.release();
  const next = Thread.demand(module);
  await next.stop();
  expect(next).not.toBe(thread);
});

test("a task that never ends can be stopped", async () => {
  const thread = Thread.demand(moduleOf("(_, tell) => { tell(0); for (;;); }"));
  await expect(thread.run(0, { onNews: () => thread.stop() })).rejects.toThrow("stopped");
});

test("a released thread is lent again, and no more are taken than there are spare cores", async () => {
  const module = moduleOf("() => threadId");
  const first = Thread.demand(module);
  const id = await first.run(0);
  first.release();
  const again = Thread.demand(module);
  expect(await again.run(0)).toBe(id);

  const others = Array.from({ length: 10 }, () => Thread.take(module)).filter(Boolean);
  await Promise.all([again, ...others].map((thread) => thread.stop()));
  expect(others).toHaveLength(Math.max(0, Math.min(8, os.availableParallelism()) - 2));
});
