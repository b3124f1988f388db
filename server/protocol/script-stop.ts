// What the editor and the command line say when a script stops before its end.
import { countText, listText, shortened } from "../../format/base/display";

const LONGEST_START = 48;

export interface ScriptStop {
  /** The statement's position among `count` of them, from 1. */
  readonly number: number;
  readonly count: number;
  readonly text: string;
  /** Absent for statements that were typed on one line. */
  readonly line?: number;
  /** The numbers of the earlier statements that committed. */
  readonly committed: readonly number[];
}

/** Such as `Statement 2 of 4 (line 3: DELETE FROM orders…)`. */
export function statementText({ number, count, text, line }: ScriptStop): string {
  const place = line === undefined ? "" : `line ${line}: `;
  return `Statement ${number} of ${count} (${place}${shortened(text, LONGEST_START)})`;
}

/** What became of the other statements, after the remedy of the one that stopped them. */
export function otherStatementsText({ number, count, committed }: ScriptStop, remedy = ""): string {
  // That is true of the statement, and may not be of the script.
  const own = remedy.replace(/ ?Nothing was (changed|written)\./, "");
  const numbers = listText(committed.map(String)).replace(/, (\d+)$/, " and $1");
  const before =
    committed.length === 0
      ? "Nothing was committed before it."
      : `Before it, ${committed.length === 1 ? `statement ${numbers} was` : `statements ${numbers} were`} committed.`;
  const rest = count - number;
  const skipped = rest === 1 ? "statement after it was" : `${countText(rest, "statement")} after it were`;
  return `${own} ${before} ${rest === 0 ? "" : `The ${skipped} skipped.`}`.trim();
}
