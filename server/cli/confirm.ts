// What cannot be undone is asked about first.
import { createInterface } from "node:readline/promises";
import { TableError } from "../../format/base/errors";
import type { Preview } from "../../format/model/plan";
import type { Work } from "../../format/model/work";
import { printable, showProgress } from "./terminal";

function isAttended(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** It does not depend on what there is to delete, so that a scheduled job fails on its first run and not on a later one. */
export function ensureCanAsk(what: string): void {
  if (isAttended()) return;
  throw new TableError({
    code: "invalid",
    message: `${what} removes files, and there is no terminal on which to ask first.`,
    remedy: "See what it would remove with --dry-run, then add --yes. Nothing was changed.",
  });
}

/** Throws unless the answer is yes. It talks on standard error, since standard output may be JSON. */
export async function confirm(previews: readonly Preview[], { signal }: Work): Promise<void> {
  const changing = previews.filter(({ changesTable }) => changesTable);
  if (changing.length === 0) return;
  showProgress();
  const lines = changing.flatMap(({ summary, details, warnings }) => [
    summary,
    ...[...details, ...warnings.map((warning) => `Warning: ${warning}`)].map((note) => `  ${note}`),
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
