// A row that the rules found sound, and whose bytes have not changed, needs no second verdict.
import { type OpenFile, type ReadControl, sameLines } from "@ledger/jsonl";
import { LineSet } from "./line-set.js";
import type { PackedPlan } from "./plan.js";

/**
 * The lines of `written` that are byte for byte such a row of `replaced`. The plan must be this process's own, from
 * rules that judge each row by itself. Undefined where it is quicker, or only safe, to read every line.
 */
export async function stillSound(
  { base, rows, unreadableLines, changes, remaining }: PackedPlan,
  files: { replaced: OpenFile; written: OpenFile; size: number },
  control: ReadControl,
): Promise<{ lines: LineSet; count: number } | undefined> {
  // A finding names only the first line of a damage that has several.
  if (unreadableLines > 0 || changes.length + remaining.length > rows / 2) return undefined;
  const faulty = new LineSet();
  for (const list of [changes, remaining]) for (const { line = 0 } of list) faulty.add(line);
  const sound = { lines: new LineSet(), count: 0 };
  const onSame = (line: number) => {
    if (faulty.has(line)) return;
    sound.lines.add(line);
    sound.count++;
  };
  await sameLines(
    { file: files.replaced, size: base.length },
    { file: files.written, size: files.size },
    onSame,
    control,
  );
  return sound;
}
