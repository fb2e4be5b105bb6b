// The page's own terms, in plain words. It imports nothing, because the script shares it.

export const STORE_TITLES: Record<string, string> = {
  transcripts: "Your agents' sessions",
  keep: "Your copies of sessions",
  sessions: "The session ledger",
  checkpoints: "Who made each commit",
  coordination: "Who is at work",
  hooks: "harn's hooks",
};

export const TERMS: Record<string, string> = {
  transcript:
    "A transcript is the file in which an agent stores one session. The agent reads it again when you resume.",
  rollout: "A rollout is what Codex calls a transcript.",
  "the keep": "The keep is harn's own copy of your sessions, which no agent deletes.",
  ledger: "A ledger is a file with one record on each line, to which new records are only ever added.",
  stub: "A stub is a stand-in record for a session that ended without writing its own. Its totals are placeholders.",
  checkpoint: "A checkpoint is the record of the agent sessions behind one commit.",
  slot: "A slot is one numbered place in a checkpoint. It holds one session and a copy of its transcript.",
  leak: "A leak is a session that a checkpoint lists although it had no part in the commit.",
  twin: "Twins are two sessions that began at the same moment with the same prompt, so one launch may have been recorded twice.",
  trailer: "A trailer is a line at the end of a commit's message. Here it names the commit's checkpoint.",
  epoch: "An epoch is the ledger of running agents from its start, or from its last recovery.",
  spool: "The spool is where the agents' events wait while their ledger cannot take them.",
  vault: "The vault is your folder of Markdown notes, with one note for each session.",
};

export const FIX_LABELS: Record<string, string> = {
  safe: "safe repair",
  "opt-in": "repair on request",
  none: "no automatic repair",
};

export const FIX_MEANINGS: Record<string, string> = {
  safe: "This repair is safe: it takes away nothing that you could still use.",
  "opt-in":
    "This repair drops or sets aside something, so harn makes it only if you ask. The preview says exactly what goes.",
  none: "harn cannot repair this by itself.",
};
