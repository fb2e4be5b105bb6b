// An entry of its own, so that a hook does not load the settings parser.
export { HOOK_BIN } from "./settings/entries.js";
export {
  type InstalledHooks,
  installedHooks,
  installHooks,
  type SettingsChange,
  uninstallHooks,
} from "./settings/install.js";
