import type { ErrorCode } from "@ledger/findings";
import type { Host } from "./host.js";
import type { Terminal } from "./output/terminal.js";

export interface Flags {
  json?: boolean;
  repoRoot?: string;
  sessionId?: string;
  file?: string;
  from?: string;
  apply?: boolean;
  dryRun?: boolean;
  salvage?: boolean;
  stubs?: boolean;
  entry?: string;
  source?: string;
  kind?: string;
  vaultDir?: string;
  vaultName?: string;
  force?: boolean;
  strictSchema?: boolean;
  qualityMinNarrativeChars?: string;
  noCommit?: boolean;
  agent?: string;
  user?: boolean;
  owner?: string;
  adapter?: string;
  pid?: string;
  all?: boolean;
  stale?: boolean;
  since?: string;
  limit?: string;
  allTools?: boolean;
  root?: string;
  approvalRecordId?: string;
  yes?: boolean;
  optIn?: string;
  transcripts?: boolean;
  format?: string;
  markdown?: boolean;
  recursive?: boolean;
  timeout?: string;
  html?: string;
  sarif?: boolean;
  noRepair?: boolean;
}

export interface Invocation {
  host: Host;
  flags: Flags;
  args: string[];
  /** Under `--json` it prints nothing but progress. */
  terminal: Terminal;
  commands: readonly Command[];
  /** Runs another harn command. */
  runAnother(argv: string[], host: Host): Promise<number>;
}

export interface Outcome {
  exitCode: number;
  /** What `--json` prints. */
  json: object;
}

export interface Command {
  /** The words after `harn`. */
  path: string[];
  /** The word after the flags, such as `[code]`. With `…` there may be several, as for a flag's `<names…>`. */
  argument?: string;
  summary: string;
  description: string;
  options: Record<string, string>;
  examples: string[];
  exitCodes: Record<number, string>;
  /** The errors that are the caller's and exit 1, as the repair commands have it. All others exit 2. */
  callerErrors?: ErrorCode[];
  /** Keys that scripts may read even from a failed run. */
  failureKeys?(invocation: Invocation): object;
  run(invocation: Invocation): Promise<Outcome>;
}
