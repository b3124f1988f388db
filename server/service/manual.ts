// The pages of the manual, which ship beside the bundles.
import { existsSync } from "node:fs";
import path from "node:path";
import { MANUAL_PAGE } from "../protocol";

// This runs from a bundle in dist/, which is beside docs/.
const HOME = path.join(__dirname, "..");

/** `page` is as a message names it: `docs/sql.md`. */
export function manualFile(page: string): string {
  return path.join(HOME, page);
}

/** Makes a page's path absolute, because a terminal's working folder is seldom the one that holds the manual. */
export function withManualPath(text: string): string {
  return text.replace(MANUAL_PAGE, (page) => (existsSync(manualFile(page)) ? manualFile(page) : page));
}
