import { readFileSync } from "node:fs";
import path from "node:path";

export const MANIFESTS_ON = "'delta.compatibility.symlinkFormatManifest.enabled' = 'true'";
export const GENERATE = "GENERATE symlink_format_manifest FOR TABLE t";

/** The sorted lines of each symlink manifest, by its path. */
export function manifestsOf(table) {
  const names = table.files().filter((file) => /^_symlink_format_manifest\W(.*\W)?manifest$/s.test(file));
  const linesOf = (name) => readFileSync(path.join(table.location, name), "utf8").split("\n").filter(Boolean);
  return Object.fromEntries(names.map((name) => [name.replaceAll(path.sep, "/"), linesOf(name).sort()]));
}
