// Paths that clean-up treats apart. Opening a table needs these, and not the records' schema.

/** Every engine's clean-up skips a folder whose name starts with a dot. */
export const QUARANTINE_FOLDER = ".lakescope/quarantine";

/** A record comes with the table, so it is not trusted to name a place outside it. */
export function isPlainPath(path: string): boolean {
  return !path.includes("\0") && path.split(/[/\\]/).every((name) => !["", ".", ".."].includes(name));
}
