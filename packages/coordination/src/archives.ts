// The earlier epochs of either ledger, which a recovery or an upgrade has moved aside. They are history only.
import fs from "node:fs";
import { join } from "node:path";
import { readHarneryLedger } from "./harnery/read.js";
import { readArchived } from "./own/verify.js";
import { isHarnerys, namesIn, type Places } from "./places.js";
import type { Reading, ReadOptions } from "./reading.js";

/** Oldest first, each as far as it is valid. */
export async function readArchives(places: Places, options: ReadOptions = {}): Promise<Reading[]> {
  const top = isHarnerys(places) ? `${places.harnery}-archives` : places.archives;
  const folders = namesIn(top).map((name) => join(top, name));
  const readings: Reading[] = [];
  for (const folder of folders.filter((each) => fs.existsSync(join(each, "active.ndjson"))))
    readings.push(
      await (isHarnerys(places)
        ? readHarneryLedger({ ...places, harnery: folder }, options)
        : readArchived(places, folder, options)),
    );
  return readings;
}
