export { type Edit, type GuardSetting, judgeCommand, judgeEdits, type Verdict } from "./judge.js";
export { editsInPatch } from "./patch.js";
