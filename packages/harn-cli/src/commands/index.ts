import type { Command } from "../command.js";
import { demo } from "./demo.js";
import { doctor } from "./doctor.js";
import { explain } from "./explain.js";
import { sessionsBackfill } from "./sessions-backfill.js";
import { sessionsCensus } from "./sessions-census.js";
import { sessionsCheck } from "./sessions-check.js";
import { sessionsEmit } from "./sessions-emit.js";
import { sessionsMirror } from "./sessions-mirror.js";
import { sessionsRepair } from "./sessions-repair.js";
import { sessionsRestore } from "./sessions-restore.js";

export const COMMANDS: readonly Command[] = [
  doctor,
  demo,
  explain,
  sessionsCheck,
  sessionsRepair,
  sessionsRestore,
  sessionsCensus,
  sessionsBackfill,
  sessionsEmit,
  sessionsMirror,
];
