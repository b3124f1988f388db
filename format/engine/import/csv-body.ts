// The rows below a CSV file's header, as a query of their text. DuckDB reads a regular file directly. Any other file is
// parsed record by record, either to report where it is wrong or to rewrite it as a regular one.
import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { countText } from "../../base/display";
import { TableError, invalid } from "../../base/errors";
import { LIMITS, ensureWithin } from "../../base/limits";
import { positionalNames, quotePath, quoteText } from "../../sql/duckdb/sql-text";
import { type Session, openSession } from "../session/session";
import { type CsvLayout, isFilled } from "./csv-header";
import { type CsvRecord, csvRecords, positionText, quotedCell } from "./csv-records";

export interface CsvText extends CsvLayout {
  readonly name: string;
  /** The path of its text in UTF-8. */
  readonly path: string;
}

export interface CsvBody {
  /** A query with the named columns as `c0, c1, …`, all text. */
  readonly sql: string;
  readonly rowCount: number;
}

/** DuckDB's buffers must hold a whole row, and are faster at this size than at the limit's. */
const REGULAR_ROW_BYTES = 2_000_000;

/**
 * Detects what DuckDB would fail on or misread: mixed line ends, and quotes that close and reopen. `lineEnd` gives the
 * file's line end, or undefined after either of those.
 */
export function lineEndWatcher(name: string): {
  inspect: (chunk: Buffer) => void;
  lineEnd: () => string | undefined;
} {
  const ends = new Set<string>();
  let [hasReopenedQuotes, unbrokenBytes] = [false, 0];
  return {
    inspect(chunk) {
      unbrokenBytes = chunk.includes("\n") || chunk.includes("\r") ? 0 : unbrokenBytes + chunk.length;
      ensureWithin("importRowBytes", unbrokenBytes, name);
      if (!chunk.includes("\r") && chunk.includes("\n")) ends.add("\\n");
      if (hasReopenedQuotes || !(chunk.includes("\r") || chunk.includes('"'))) return;
      const text = chunk.toString("latin1");
      hasReopenedQuotes = /" +"/.test(text);
      if (text.includes("\r\n")) ends.add("\\r\\n");
      if (/\r(?!\n)/.test(text)) ends.add("\\r");
      if (/(?<!\r)\n/.test(text)) ends.add("\\n");
    },
    lineEnd: () => (hasReopenedQuotes || ends.size > 1 ? undefined : ([...ends][0] ?? "\\n")),
  };
}

function widthOf({ columns }: CsvLayout): number {
  return (columns.at(-1)?.index ?? 0) + 1;
}

/** If the writer quotes every cell, quotes do not distinguish empty text from null. */
function isAllQuoted({ columns, header }: CsvLayout): boolean {
  const named = columns.filter(({ index }) => isFilled(header.cells[index]));
  return (
    named.every(({ index }) => header.quoted[index]) && named.some(({ name }) => !/[",;|\t\r\n]/.test(name))
  );
}

/** A header of `a, b, c` shows that the space belongs to the delimiter. */
function isSpaced(layout: CsvLayout): boolean {
  const later = layout.header.cells.slice(1, widthOf(layout));
  return later.length > 0 && later.every((cell) => cell?.startsWith(" ") === true);
}

/** The forms of a header's cell if the header is repeated. Concatenated files may each start with a byte-order mark. */
function repeatsOf({ cells }: CsvRecord, index: number): (string | null)[] {
  const name = cells[index] ?? null;
  return index > 0 ? [name] : [name, `\uFEFF${name ?? ""}`, `\uFEFF${quotedCell(name ?? "")}`];
}

/** Gives a record's cells in the named columns, or undefined for one that is only spacing. */
export function rowReader(csv: CsvText): (record: CsvRecord) => (string | null)[] | undefined {
  const { name, header, columns } = csv;
  const [width, hasSpaces, quotesAll] = [widthOf(csv), isSpaced(csv), isAllQuoted(csv)];
  const named = new Set(columns.map(({ index }) => index));
  return (record) => {
    const cells = record.cells.map((cell, index) => {
      if (record.quoted[index] === true) return cell === "" && quotesAll ? null : cell;
      return hasSpaces && index > 0 ? cell?.replace(/^ /, "") || null : cell;
    });
    if (record.row <= header.row || cells.every((cell) => cell !== "" && !isFilled(cell))) return undefined;
    const stray = cells.findIndex((cell, index) => !named.has(index) && isFilled(cell));
    if (stray >= 0) {
      throw invalid(
        `${name}, ${positionText(record)}: cell ${stray + 1} holds ${cells[stray]?.slice(0, 80) ?? ""}, and the header has no name for it.`,
        "Name that column, or put quotes around a value that holds the delimiter.",
      );
    }
    if (cells.length < width) {
      throw invalid(
        `${name}, ${positionText(record)} has ${countText(cells.length, "cell")}, and the header has ${width}.`,
        "Complete the row, or remove it if it is a note.",
      );
    }
    if (
      width > 1 &&
      columns.every(({ index }) => repeatsOf(header, index).includes(record.cells[index] ?? null))
    )
      throw invalid(`${name}, ${positionText(record)} repeats the header.`, "Remove that row.");
    return columns.map(({ index }) => cells[index] ?? null);
  };
}

function readCsvSql(path: string, width: number, rowBytes: number, settings: readonly string[]): string {
  const columns = positionalNames(width).map((name) => `${name}: 'VARCHAR'`);
  return `read_csv(${quotePath(path)}, auto_detect = false, hive_partitioning = false, compression = 'none', header = false, quote = '"', escape = '"',
    max_line_size = ${rowBytes}, buffer_size = ${rowBytes}, columns = {${columns.join(", ")}}, ${settings.join(", ")})`;
}

function isUnfilledSql(cell: string): string {
  return String.raw`coalesce(regexp_full_match(${cell}, '[\s\v\pZ\x{feff}]+'), true)`;
}

function chunksOf(path: string, signal?: AbortSignal): AsyncIterable<Buffer> {
  return createReadStream(path, { highWaterMark: 1 << 20, signal });
}

/** How many lines below the header are not empty. `lineEnd` is the file's only kind. */
async function bodyLineCount(
  { path, header }: CsvText,
  lineEnd: string,
  signal: AbortSignal,
): Promise<number> {
  const [lastByte, endBytes] = [lineEnd === "\\r" ? 0x0d : 0x0a, lineEnd === "\\r\\n" ? 2 : 1];
  let [count, line] = [0, 1];
  /** Where the line starts, counted from the start of the chunk. */
  let start = 0;
  for await (const chunk of chunksOf(path, signal)) {
    for (let at = chunk.indexOf(lastByte); at >= 0; at = chunk.indexOf(lastByte, start)) {
      if (line++ > header.line && at + 1 - start > endBytes) count++;
      start = at + 1;
    }
    start -= chunk.length;
  }
  return count + Number(line > header.line && start < 0);
}

/** An aggregate for the number of non-empty lines that the rows take in their file. */
function lineCountSql(cells: readonly string[]): string {
  return String.raw`count(*) + coalesce(sum(len(regexp_extract_all(concat_ws(',', ${cells.join(", ")}), '[\r\n]+'))), 0)`;
}

/** `totals` are the results of the caller's aggregates, which are computed in the pass that checks the rows. */
interface Scanned extends CsvBody {
  readonly totals: readonly unknown[];
}

/** Undefined unless every row is as wide as the header, has values only below its names, and was read. */
async function scanRegular(
  session: Session,
  csv: CsvText,
  lineEnd: string,
  aggregates: readonly string[],
): Promise<Scanned | undefined> {
  const { header, columns } = csv;
  const cells = positionalNames(widthOf(csv));
  const settings = [
    `delim = ${quoteText(csv.delimiter)}`,
    `new_line = '${lineEnd}'`,
    `skip = ${header.row}`,
    `allow_quoted_nulls = ${isAllQuoted(csv)}`,
  ];
  const selected = columns.map(({ index }, at) => `cells.c${index} AS c${at}`).join(", ");
  // The first test spares nearly every row the others.
  const isBlank = `CASE WHEN cells.c0 BETWEEN '!' AND '~' THEN false ELSE ${cells.map((cell) => isUnfilledSql(`cells.${cell}`)).join(" AND ")} END`;
  const isHeader = columns.map(({ index }) => {
    const tests = repeatsOf(header, index).map(
      (name) => `cells.c${index} ${name === null ? "IS NULL" : `= ${quoteText(name)}`}`,
    );
    return `(${tests.join(" OR ")})`;
  });
  const faults = [
    `CASE WHEN ${isHeader.join(" AND ")} THEN true END`,
    ...cells.flatMap((cell, index) =>
      columns.some((column) => column.index === index) ? [] : [`NOT ${isUnfilledSql(`cells.${cell}`)}`],
    ),
  ];
  const allRows = readCsvSql(csv.path, cells.length, REGULAR_ROW_BYTES, settings);
  const from = `FROM ${allRows} AS cells WHERE NOT (${isBlank})`;

  // A separate session, because a bad line aborts the transaction. DuckDB can record bad lines instead, but keeps them
  // all.
  await using probe = await openSession(session.signal);
  try {
    const [[[rowCount, isFaulty, ...totals] = []], lines] = await Promise.all([
      probe.rows(
        `SELECT ${["count(*)", "bool_or(is_faulty)", ...aggregates].join(", ")}
       FROM (SELECT ${selected}, ${faults.join(" OR ")} AS is_faulty ${from})`,
      ),
      bodyLineCount(csv, lineEnd, session.signal),
    ]);
    if (isFaulty === true) return undefined;
    // Each of DuckDB's threads guesses where its first row starts, and a wrong guess can lose rows with no error.
    // With a row for every line, none is lost. None is blank either, so the query needs no filter.
    if (lines === Number(rowCount))
      return { sql: `SELECT ${selected} FROM ${allRows} AS cells`, rowCount: lines, totals };
    const isComplete = lines === (await probe.count(`SELECT ${lineCountSql(cells)} FROM ${allRows}`));
    return isComplete ? { sql: `SELECT ${selected} ${from}`, rowCount: Number(rowCount), totals } : undefined;
  } catch (error) {
    if (error instanceof TableError && /CSV/.test(error.message)) return undefined;
    throw error;
  }
}

async function scanRewritten(
  session: Session,
  csv: CsvText,
  aggregates: readonly string[],
): Promise<Scanned> {
  const [path, read] = [session.scratchPath(), rowReader(csv)];
  async function* lines(): AsyncGenerator<string> {
    let text = "";
    for await (const record of csvRecords(csv.path, csv.delimiter, csv.name)) {
      const cells = read(record);
      if (cells !== undefined)
        text += `${cells.map((cell) => (cell === null ? "" : quotedCell(cell))).join(",")}\n`;
      if (text.length < 1 << 16) continue;
      yield text;
      text = "";
    }
    yield text;
  }
  await pipeline(lines, createWriteStream(path), { signal: session.signal });
  // Threads that start in the middle of a file can take the lines of a cell for rows, and DuckDB then gives up.
  const settings = ["delim = ','", "new_line = '\\n'", "allow_quoted_nulls = false", "parallel = false"];
  const sql = `FROM ${readCsvSql(path, csv.columns.length, LIMITS.importRowBytes.most, settings)}`;
  const [[rowCount, ...totals] = []] = await session.rows(
    `SELECT ${["count(*)", ...aggregates].join(", ")} FROM (${sql})`,
  );
  return { sql, rowCount: Number(rowCount), totals };
}

/** `lineEnd` is that of `lineEndWatcher`. */
export async function scanBody(
  session: Session,
  csv: CsvText,
  lineEnd: string | undefined,
  aggregates: readonly string[],
): Promise<Scanned> {
  // DuckDB skips lines, and not records.
  const isHeadPlain = [...csv.titles, csv.header].every(
    ({ row, line, cells }) => row === line && !/["\r\n]/.test(cells.join()),
  );
  // With no delimiter to show where a row starts, DuckDB can repeat or lose rows at the edge of a buffer.
  const isWide = widthOf(csv) > 1;
  const isRegular = lineEnd !== undefined && isHeadPlain && isWide && !isSpaced(csv) && csv.delimiter !== " ";
  return (
    (isRegular && (await scanRegular(session, csv, lineEnd, aggregates))) ||
    scanRewritten(session, csv, aggregates)
  );
}

async function lineCount(path: string): Promise<number> {
  let [count, last] = [0, 0x0a];
  for await (const chunk of chunksOf(path)) {
    for (let at = chunk.indexOf(0x0a); at >= 0; at = chunk.indexOf(0x0a, at + 1)) count++;
    if (/\r(?!\n|$)/.test(chunk.includes("\r") ? chunk.toString("latin1") : "")) return NaN;
    last = chunk.at(-1) ?? last;
  }
  return count + Number(last !== 0x0a);
}

/** The row and line in the file of one of the body's rows, which are numbered from 1. */
export async function rowPositionText(
  csv: CsvText,
  body: CsvBody,
  number: number,
  signal: AbortSignal,
): Promise<string> {
  const { row, line } = csv.header;
  // With one row on each line, a large file need not be parsed again.
  if ((await lineCount(csv.path)) === line + body.rowCount)
    return positionText({ row: row + number, line: line + number });
  const read = rowReader(csv);
  let seen = 0;
  for await (const record of csvRecords(csv.path, csv.delimiter, csv.name)) {
    signal.throwIfAborted();
    if (read(record) !== undefined && ++seen === number) return positionText(record);
  }
  throw new Error(`${csv.name} has no row ${number}`);
}
