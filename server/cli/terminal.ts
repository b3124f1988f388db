// What the command line prints, and its exit statuses.
import path from "node:path";
import stringWidth from "string-width";
import type { Refusal, TableError } from "../../format/base/errors";
import { isNumberType, jsonText } from "../../format/model/cell-text";
import type { ResultSet } from "../../format/model/result";
import type { Cell } from "../../format/model/value";
import type { Progress } from "../../format/model/work";
import { concealed } from "../connections/concealing";
import { withManualPath } from "../service/manual";
import { write } from "./output";

export const EXIT = { done: 0, lintErrors: 1, failed: 2, unknown: 3, partlyDone: 4 } as const;

const WIDEST_CELL = 60;

/** A table's text must not be able to move the cursor, retitle the window or reverse a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (char) =>
    char === "\n" ? "\\n" : char === "\t" ? "\\t" : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A path under the working folder is shown relative to it. */
export function displayPath(location: string): string {
  const relative = path.isAbsolute(location) ? path.relative(process.cwd(), location) : location;
  return relative.split(path.sep)[0] === ".." ? location : relative;
}

const ERASE_LINE = "\r\x1b[K";
let isProgressShown = false;

/** Draws progress on one line of standard error, if that is a terminal. Printing anything erases it. */
export function showProgress({ message, fraction }: Progress): void {
  if (!process.stderr.isTTY) return;
  const percent = fraction === undefined ? "" : ` ${Math.floor(fraction * 100)}%`;
  process.stderr.write(`${ERASE_LINE}${printable(message)}…${percent}`);
  isProgressShown = true;
}

export function clearProgress(): void {
  if (isProgressShown) process.stderr.write(ERASE_LINE);
  isProgressShown = false;
}

export function printLines(lines: readonly string[]): void {
  clearProgress();
  write(process.stdout, lines.map((line) => `${printable(line)}\n`).join(""));
}

/** `JSON.stringify` would print -0 as 0, and leave some control characters raw. */
export function printJsonLine(value: unknown): void {
  const mark = `${Math.random()}`;
  const text = JSON.stringify(value, (_key, item: unknown) => (Object.is(item, -0) ? mark : item));
  printLines([text.replaceAll(`"${mark}"`, "-0.0")]);
}

let printsJsonErrors = false;

/** From now on, each error is also a line of JSON on standard output. */
export function printErrorsAsJson(): void {
  printsJsonErrors = true;
}

type Failure = Pick<TableError, "code" | "message" | "remedy"> & Pick<Refusal, "action">;

/** The command that previews Repair Table. Without `--dry-run` it applies at once. */
export function repairCommand(table: string): string {
  const shown = displayPath(table) || ".";
  const word = /^[\w./:@-]+$/.test(shown) ? shown : `'${shown.replaceAll("'", "'\\''")}'`;
  return `lakescope sql ${word} "FSCK REPAIR TABLE t" --dry-run`;
}

/** A remedy names its own statement, except that a repair is offered later, once the damaged table is known. */
function remedyText({ remedy, action }: Pick<Refusal, "remedy" | "action">): string {
  const table = action?.command === "repairTable" ? action.args?.table : undefined;
  const repair = typeof table === "string" ? ` To see what a repair would do: ${repairCommand(table)}` : "";
  return withManualPath(concealed(remedy + repair));
}

export function errorJson(failure: Failure): Failure {
  return { code: failure.code, message: concealed(failure.message), remedy: remedyText(failure) };
}

export function printJsonError(failure: Failure): void {
  if (printsJsonErrors) printJsonLine({ error: errorJson(failure) });
}

export function printError(failure: Failure): void {
  printErrorLines(failure);
  printJsonError(failure);
}

/** Only on standard error, for a command whose one JSON document holds the error itself. */
export function printErrorLines(failure: Refusal): void {
  clearProgress();
  const lines = [`lakescope: ${concealed(failure.message)}`, remedyText(failure)];
  write(process.stderr, `${lines.map(printable).join("\n")}\n`);
}

let hasChanged = false;

/** Call it once a table or a file has been changed, so that a later failure to print reports that change. */
export function recordChange(): void {
  hasChanged = true;
}

/** Reports a failure to print, and overrides the exit `status`, as the process exits. */
export function reportLostOutput(message: string, status: number): void {
  const remedy = hasChanged
    ? "Changes were made, and they stand. See what they were before running the command again."
    : "Send it somewhere that can be written, and run the command again.";
  printErrorLines({ message, remedy });
  if (status !== EXIT.unknown) process.exitCode = hasChanged ? EXIT.partlyDone : EXIT.failed;
}

function cellText(cell: Cell, type = ""): string {
  if (cell === null) return "NULL";
  return printable(typeof cell === "string" ? cell : jsonText(cell, type));
}

function clipped(text: string, widest = WIDEST_CELL): string {
  if (text.length <= widest) return text;
  return `${Array.from(text.slice(0, widest * 2))
    .slice(0, widest - 1)
    .join("")}…`;
}

/** On a terminal both values share one cell's width, so that a long old value cannot hide the new one. */
export function changeText(before: Cell, after: Cell): string {
  const [was, is] = [cellText(before), cellText(after)];
  const widest = Math.max(WIDEST_CELL / 2, WIDEST_CELL - is.length) - " → ".length;
  return `${process.stdout.isTTY ? clipped(was, widest) : was} → ${is}`;
}

/** A header, a rule and the rows. Long cells are cut only on a terminal: whatever reads a pipe may need them whole. */
export function tableLines({ columns, rows }: ResultSet): string[] {
  const fit = process.stdout.isTTY && columns.length > 1 ? clipped : (text: string) => text;
  const texts = [
    columns.map(({ name }) => printable(name)),
    ...rows.map((row) => row.map((cell, at) => fit(cellText(cell, columns[at]?.type)))),
  ];
  const widths = columns.map((_, index) =>
    texts.reduce((widest, row) => Math.max(widest, stringWidth(row[index] ?? "")), 0),
  );
  const lines = texts.map((row) =>
    row
      .map((text, index) => {
        const padding = " ".repeat((widths[index] ?? 0) - stringWidth(text));
        return isNumberType(columns[index]?.type ?? "") ? padding + text : text + padding;
      })
      .join("  ")
      .trimEnd(),
  );
  return lines.toSpliced(1, 0, widths.map((width) => "-".repeat(width)).join("  "));
}
