import type { Trial } from "./trial.js";

export const HOOK_TRIALS: Trial[] = [];
