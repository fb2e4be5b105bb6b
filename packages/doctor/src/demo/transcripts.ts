import fs from "node:fs";
import { join } from "node:path";

const SESSION = "de300000-0000-4000-8000-000000000000";

/** A session of twelve messages, whose eleventh names a parent that was never written. The demo's home is its root. */
export function writeDemoTranscript(root: string): void {
  const uuidOf = (index: number) => SESSION.slice(0, -2) + String(index).padStart(2, "0");
  const lines = Array.from({ length: 12 }, (_, index) => {
    const type = index % 2 === 0 ? "user" : "assistant";
    const parentUuid = index === 0 ? null : uuidOf(index === 10 ? 99 : index);
    const message = { role: type, content: `Message ${index + 1}.` };
    return `${JSON.stringify({ parentUuid, cwd: root, sessionId: SESSION, type, uuid: uuidOf(index + 1), message })}\n`;
  });
  const folder = join(root, ".claude/projects/demo");
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(join(folder, `${SESSION}.jsonl`), lines.join(""));
}
