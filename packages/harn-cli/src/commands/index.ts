import type { Command } from "../command.js";
import { demo } from "./demo.js";
import { doctor } from "./doctor.js";
import { explain } from "./explain.js";
import { sessionsCheck } from "./sessions-check.js";
import { sessionsRepair } from "./sessions-repair.js";
import { sessionsRestore } from "./sessions-restore.js";

export const COMMANDS: readonly Command[] = [doctor, demo, explain, sessionsCheck, sessionsRepair, sessionsRestore];
