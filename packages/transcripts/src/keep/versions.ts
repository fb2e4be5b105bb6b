// Which of a file's versions is the one to bring back. Reads only.
import { TRANSCRIPT_DEFECTS } from "../defects.js";
import type { Kept } from "./kept.js";
import type { Copy } from "./manifest.js";
import { isIntact, unpack } from "./pack.js";
import { forEachRecord } from "./records.js";

export interface Version {
  copy: Copy;
  /** Its file in the keep holds just what was kept. */
  isIntact: boolean;
  /** These are known only for a transcript that has rivals. */
  records?: number;
  isSound?: boolean;
}

/** The best first: a sound one that has at least half of the records, then the fullest, then the newest. `copies` come newest first. */
export async function rankVersions(kept: Kept, copies: Copy[]): Promise<Version[]> {
  const versions: Version[] = [];
  for (const copy of copies) versions.push({ copy, isIntact: await isIntact(kept.folder, copy) });
  const rivals = versions.filter((version) => version.isIntact && version.copy.name.endsWith(".jsonl"));
  if (rivals.length > 1) for (const version of rivals) Object.assign(version, await inspect(kept, version.copy));
  // A fragment can be sound too, and a repair of the whole gives back more.
  const least = Math.max(...versions.map(({ records = 0 }) => records)) / 2;
  const merits = ({ isIntact, copy, isSound = true, records = 0 }: Version) =>
    [isIntact, copy.content.length > 0, isSound && records >= least, records].map(Number);
  return versions.sort(
    (a, b) =>
      merits(b)
        .map((merit, at) => merit - (merits(a)[at] ?? 0))
        .find(Boolean) ?? 0,
  );
}

async function inspect({ format, folder }: Kept, copy: Copy): Promise<Pick<Version, "records" | "isSound">> {
  const inspector = format.inspector();
  let records = 0;
  const damaged = await forEachRecord(unpack(folder, copy), (row) => {
    if (!format.layout.isNote?.(row.value)) records++;
    inspector.visit(row);
  });
  const clientVersion = inspector.version ?? format.client.latestTested;
  const { issues } = inspector.finish({ optIn: [], damage: [], size: copy.content.length, clientVersion });
  const isHarmless = issues.every(({ code, severity = TRANSCRIPT_DEFECTS[code].severity }) => severity === "note");
  return { records, isSound: damaged === 0 && isHarmless };
}
