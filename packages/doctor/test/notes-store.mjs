// A fifth store, as a user would write it: this file is all of it.
import { join } from "node:path";
import { defineRules, storeOf } from "@ledger/repair-engine";

const rules = defineRules({
  name: "notes",
  liveWriter: "carry",
  defects: {
    no_tags: { severity: "warn", fix: "safe", meaning: "A note has no tags.", remedy: "Adds an empty list." },
    draft: { severity: "warn", fix: "opt-in", meaning: "A draft was left behind.", remedy: "Removes it." },
    no_text: { severity: "alert", fix: "none", meaning: "A note has no text.", remedy: "Write some." },
  },
  checkRow({ value }) {
    if (value.draft) return [{ code: "draft", fix: [{ op: "removeLine" }] }];
    if (!value.text) return [{ code: "no_text" }];
    return value.tags ? [] : [{ code: "no_tags", fix: [{ op: "set", path: ["tags"], value: [] }] }];
  },
});

export const notesStore = storeOf(rules, (root) => [join(root, "notes.jsonl")]);
