// The warning that a transcript is about to be deleted. Reads only.
import fs from "node:fs";
import { HarnError } from "@ledger/findings";
import { type Context, harnHome, isWithin } from "@ledger/project";
import { FORMATS, type KnownFormat } from "./formats.js";
import { foldersOf } from "./homes.js";
import { copiesAtStartOf, currentCopyOf } from "./keep/keep-session.js";
import { keptSession } from "./keep/kept.js";
import { keepFolder, pathOfCopy } from "./keep/manifest.js";
import { withSource } from "./keep/source.js";
import { expiryOf, type SharedRules } from "./retention.js";

const WARNING_MS = 7 * 86_400_000;

/** The folder that a file is in decides who deletes it, whatever it holds. */
export async function deletionOf(path: string, setting: Context & { now: number; retention: SharedRules }) {
  for (const format of FORMATS) {
    const top = format.retention && foldersOf(format, setting).find((folder) => isWithin(folder, path));
    const expiry = top && expiryOf(format, path, setting, setting.retention);
    if (!expiry) continue;
    const { time, reason, remedy } = expiry;
    const at = new Date(time).toISOString();
    if (time - setting.now >= WARNING_MS || (await isKept(format, top, path, setting))) return { at };
    const when =
      time < setting.now
        ? `it is overdue since ${at.slice(0, 10)}: ${format.title} may delete it whenever it starts`
        : `${format.title} will delete it from ${at.slice(0, 10)}`;
    return { at, warning: `${when}, as ${reason}; keep it, or ${remedy}` };
  }
  return undefined;
}

/** Whether the keep has all that the file holds now. */
async function isKept(format: KnownFormat, top: string, path: string, context: Context): Promise<boolean> {
  const names = path.slice(top.length + 1).split("/");
  const owner = format.layout.ownerOf(names, path);
  const kept = owner && harnHome(context) ? keptSession(keepFolder(context), format, owner.id) : undefined;
  if (!owner || !kept?.manifest) return false;
  const name = names.slice(owner.depth).join("/");
  const copies = kept.manifest.copies.filter(
    (copy) => copy.name === name && fs.existsSync(pathOfCopy(kept.folder, copy)),
  );
  if (currentCopyOf(fs.statSync(path), name, kept.folder, copies)) return true;
  return withSource(path, name, async (source) => {
    const [longest] = await copiesAtStartOf(source, copies);
    return longest?.copy.content.length === source.length;
  }).catch((error: unknown) => (error instanceof HarnError ? false : Promise.reject(error)));
}
