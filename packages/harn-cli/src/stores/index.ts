import { checkpointsStore } from "./checkpoints.js";
import { coordinationStore } from "./coordination.js";
import { hooksStore } from "./hooks.js";
import { sessionsStore } from "./sessions.js";
import type { Store } from "./store.js";
import { transcriptsStore } from "./transcripts.js";

export const STORES: readonly Store[] = [
  sessionsStore,
  coordinationStore,
  checkpointsStore,
  transcriptsStore,
  hooksStore,
];
