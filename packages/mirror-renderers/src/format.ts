import { frontMatter } from "./front-matter.js";
import type { NoteModel } from "./note-model.js";
import { renderV1 } from "./v1.js";
import { renderV2 } from "./v2.js";
import { renderV3 } from "./v3.js";
import { show } from "./values.js";

export interface NoteOptions {
  /** The note's `source-repo`. */
  namespace: string;
  /** Added to the note's `id`, when another session has the same slug. */
  idSuffix?: string;
}

const RENDERERS = { v1: renderV1, v2: renderV2, v3: renderV3 };

/** The note's Markdown. This step cannot fail, whatever the record holds. */
export function formatNote(model: NoteModel, { namespace, idSuffix = "" }: NoteOptions): string {
  const { bullets, sections } = RENDERERS[model.shape](model);
  const heading = `# Session ${show(model.record.session_id)}`;
  return `${[frontMatter(model, namespace, idSuffix), heading, bullets.join("\n"), ...sections].join("\n\n")}\n`;
}
