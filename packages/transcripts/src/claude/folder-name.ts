export const MAX_FOLDER_NAME = 200;

/** The name under which Claude Code files a project's sessions, before it is cut to length. */
export function folderNameOf(cwd: string): string {
  return cwd.normalize("NFC").replace(/[^a-zA-Z0-9]/g, "-");
}
