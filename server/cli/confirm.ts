// Asks for confirmation before files are removed.
import { createInterface } from "node:readline/promises";
import { TableError, invalid } from "../../format/base/errors";
import type { Preview } from "../../format/model/preview";
import type { Work } from "../../format/model/work";
import { indented, listingLines, noteLines } from "./preview";
import { printable, clearProgress } from "./terminal";

/** The question must stay on the same screen as the warnings. */
const VERSIONS_SHOWN = 10;

/** Fails even if there is nothing to remove yet, so that a scheduled job fails on its first run and not on a later one. */
export function ensureCanAsk(what: string): void {
  if (process.stdin.isTTY && process.stderr.isTTY) return;
  throw invalid(
    `${what} removes files, and there is no terminal on which to ask first.`,
    "See what it would remove with --dry-run, then add --yes. Nothing was changed.",
  );
}

/** Throws unless the answer is yes. It prompts on standard error, since standard output may be JSON. */
export async function confirm(previews: readonly Preview[], { signal }: Work): Promise<void> {
  const changing = previews.filter(({ changesTable }) => changesTable);
  if (changing.length === 0) return;
  clearProgress();
  const lines = changing.flatMap((preview) => [
    preview.summary,
    ...indented([...noteLines(preview), ...listingLines(preview.versionsLost, VERSIONS_SHOWN)]),
  ]);
  process.stderr.write(lines.map((line) => `${printable(line)}\n`).join(""));
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([
    terminal.question("Go ahead? [y/N] ", { signal }).catch(() => ""),
    closed,
  ]);
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim()))
    throw new TableError({ code: "cancelled", message: "Cancelled.", remedy: "Nothing was removed." });
}
