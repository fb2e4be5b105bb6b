// Our hooks in the running clients, beside what doctor says of them.
import {
  approve,
  cloneAsTeammate,
  commentSettings,
  distrust,
  harn,
  inWorktree,
  recordHistory,
  retune,
  runHusky,
  trust,
  turnHooksOff,
} from "./hooks/arrange.js";
import { type Scenario, trialOf } from "./hooks/routine.js";
import type { Trial } from "./trial.js";

const init = harn("init");
const initCodex = harn("init", "--agent", "codex");
const initUser = harn("init", "--user");

const ALL = { blocked: true, listed: true, credited: true };
const NONE = { blocked: false, listed: false, credited: false };
const GUARD_ONLY = { ...NONE, blocked: true };
const UNCREDITED = { ...ALL, credited: false };

/** `trust` and `approve` do nothing for Claude Code. */
const FOR_BOTH: Scenario[] = [
  { name: "project hooks, at the root", steps: [init, trust, approve], expected: ALL },
  { name: "project hooks, in a linked worktree", steps: [init, trust, approve, inWorktree], expected: ALL },
  { name: "user hooks, in a subfolder", steps: [init, initUser, trust, approve], startIn: "src", expected: ALL },
  { name: "user and project hooks together", steps: [init, initUser, trust, approve], expected: ALL },
  { name: "user hooks, in a linked worktree", steps: [init, initUser, inWorktree, approve], expected: ALL },
  {
    name: "user hooks, outside a set-up project",
    steps: [initUser, approve],
    expected: GUARD_ONLY,
    leavesNoFile: true,
  },
  {
    name: "user hooks, after uninit",
    steps: [init, initUser, recordHistory, harn("uninit"), approve],
    expected: GUARD_ONLY,
    leavesNoFile: true,
  },
  { name: "a teammate's clone", steps: [init, cloneAsTeammate, trust, approve], expected: GUARD_ONLY, isMended: true },
  { name: "husky installed after init", steps: [init, runHusky, trust, approve], expected: UNCREDITED, isMended: true },
  { name: "husky run again after init", steps: [runHusky, init, runHusky, trust, approve], expected: ALL },
  { name: "hooks turned off by the user", steps: [init, trust, approve, turnHooksOff], expected: NONE },
  { name: "a comment in the settings", steps: [init, trust, approve, commentSettings], expected: NONE },
];

const FOR_CLAUDE_CODE: Scenario[] = [
  { name: "project hooks, in a subfolder", steps: [init], startIn: "src", expected: NONE, isMended: true },
];

const FOR_CODEX: Scenario[] = [
  { name: "project hooks, in a subfolder", steps: [initCodex, trust, approve], startIn: "src", expected: ALL },
  { name: "an untrusted project", steps: [init], expected: NONE },
  { name: "unapproved hooks", steps: [init, trust], expected: NONE },
  { name: "approved hooks, in a project since distrusted", steps: [init, trust, approve, distrust], expected: NONE },
  { name: "approved hooks, since changed", steps: [init, trust, approve, retune], expected: NONE },
  { name: "changed hooks, approved again", steps: [init, trust, approve, retune, approve], expected: ALL },
  { name: "approved user hooks, unapproved project hooks", steps: [initUser, approve, init, trust], expected: ALL },
  { name: "approved project hooks, unapproved user hooks", steps: [init, trust, approve, initUser], expected: ALL },
];

export const HOOK_TRIALS: Trial[] = [
  ...[...FOR_BOTH, ...FOR_CLAUDE_CODE].map((scenario) => trialOf("claude-code", scenario)),
  ...[...FOR_BOTH, ...FOR_CODEX].map((scenario) => trialOf("codex", scenario)),
];
