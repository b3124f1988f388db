// Paths that are special to clean-up. They are apart from records.ts, so that opening a table does not load zod.

/** Every engine's clean-up skips a folder whose name starts with a dot. */
export const QUARANTINE_FOLDER = ".lakescope/quarantine";

/** Whether a relative path stays under the table's folder. Paths come with the table, so they are untrusted. */
export function isPlainPath(path: string): boolean {
  return !path.includes("\0") && path.split(/[/\\]/).every((name) => !["", ".", ".."].includes(name));
}
