import { sessionsStore } from "./sessions.js";
import type { Store } from "./store.js";

export const STORES: readonly Store[] = [sessionsStore];
