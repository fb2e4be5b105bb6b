import { type Context, readPrivateNames } from "@ledger/project";
import { slugify } from "../front-matter.js";

/** What a project is called in the vault. */
export interface Namespace {
  name: string;
  /** The folder that it would have had, if its name is private. */
  hidden: string | undefined;
  /** Other projects write into the same folder. */
  isShared: boolean;
  /** Whether a text gives a private name away. */
  reveals(text: string): boolean;
}

const SHARED_FOLDER = "redacted-repo";
const MAX_LENGTH = 240;

export async function namespaceOf(project: string, context: Context): Promise<Namespace> {
  const marked = await readPrivateNames(context);
  if (!marked) return { name: SHARED_FOLDER, hidden: undefined, isShared: true, reveals: () => true };
  const { names, pseudonyms } = marked;
  const slug = slugify(project).slice(0, MAX_LENGTH);
  const mapped =
    pseudonyms.find(([name]) => name === project) ??
    pseudonyms.find(([name]) => slug !== "" && folded(slugify(name)) === folded(slug));
  const isListed = [project, slug].some(finderOf(names));
  if (!mapped && !isListed)
    return { name: slug || "unknown-repo", hidden: undefined, isShared: false, reveals: finderOf(names) };

  const reveals = finderOf([...names, project, slug]);
  const pseudonym = mapped?.[1] ?? "";
  const isUsable =
    pseudonym !== "" &&
    pseudonym === slugify(pseudonym).slice(0, MAX_LENGTH) &&
    !reveals(pseudonym) &&
    !pseudonyms.some(([name]) => slugify(name) === pseudonym);
  if (mapped && !isUsable)
    context.onWarning?.(
      "this project's pseudonym is not used: it must be lower-case letters, digits and hyphens, and hold no private name",
    );
  return { name: isUsable ? pseudonym : SHARED_FOLDER, hidden: slug || undefined, isShared: !isUsable, reveals };
}

function finderOf(names: string[]): (text: string) => boolean {
  const wanted = names.map(folded).filter((name) => name !== "");
  return (text) => wanted.some((name) => folded(text).includes(name));
}

/** "Acme Corp", "acme-corp" and "acme_corp" are one name. */
function folded(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}
