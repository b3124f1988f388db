// Parses CSV into records with their row and line numbers. DuckDB is faster, but needs rows of one width and gives
// neither.
import { createReadStream } from "node:fs";
import { CsvError, parse } from "csv-parse";
import { type TableError, invalid } from "../../base/errors";
import { LIMITS, pastLimit } from "../../base/limits";

export interface CsvRecord {
  /** As a spreadsheet numbers it. */
  readonly row: number;
  /** As a text editor numbers it. It differs from `row` after a cell with a line break. */
  readonly line: number;
  /** Null for a cell with nothing in it, not even quotes. */
  readonly cells: readonly (string | null)[];
  readonly quoted: readonly boolean[];
}

type RowPosition = Pick<CsvRecord, "row" | "line">;

interface Parsed {
  readonly record: readonly string[];
  /** The offset in the file of the byte after it. */
  readonly end: number;
}

export function positionText({ row, line }: RowPosition): string {
  return row === line ? `row ${row}` : `row ${row} (line ${line})`;
}

export function quotedCell(cell: string): string {
  return `"${cell.replaceAll('"', '""')}"`;
}

function unclosed(name: string, position: RowPosition, index: number): TableError {
  return invalid(
    `${name}, ${positionText(position)}: the quotes of cell ${index + 1} do not close at its end.`,
    'Close them, and write a quote inside a cell as "".',
  );
}

/** DuckDB lets one space come before an opening quote. To do the same, the parser takes it as part of a separator. */
function withSpace(separator: string): string[] {
  return [`${separator} `, separator];
}

/** The parser does not say which cells had quotes, or a space before them, so the record's own text is consulted. */
function recordOf(record: readonly string[], raw: string, position: RowPosition, name: string): CsvRecord {
  const quoted: boolean[] = [];
  let at = 0;
  const cells = record.map((parsed, index) => {
    const space = (index > 0 || position.row > 1) && raw[at] === " " ? " " : "";
    at += space.length;
    quoted.push(raw[at] === '"');
    if (raw[at] !== '"') {
      at += parsed.length + 1;
      return space + parsed || null;
    }
    // Where anything follows the closing quote, the parser leaves the quotes in the cell. Only spaces may.
    const isClean = raw.startsWith(quotedCell(parsed), at);
    const [, cell, padding = ""] = isClean ? ["", parsed] : (/^"(.*)"( +)$/s.exec(parsed) ?? []);
    if (cell === undefined || !raw.startsWith(quotedCell(cell), at)) throw unclosed(name, position, index);
    at += quotedCell(cell).length + padding.length + 1;
    return cell;
  });
  return { row: position.row, line: position.line, cells, quoted };
}

/** `path` holds UTF-8, and `name` is for messages. */
export async function* csvRecords(path: string, delimiter: string, name: string): AsyncGenerator<CsvRecord> {
  const waiting: Parsed[] = [];
  const parser = parse({
    delimiter: delimiter === " " ? delimiter : withSpace(delimiter),
    record_delimiter: ["\r\n", "\n", "\r"].flatMap(withSpace),
    relax_column_count: true,
    // A quote inside a cell, as in 5" disk, is text.
    relax_quotes: true,
    max_record_size: LIMITS.importRowBytes.most,
    // Read as a stream, it would drop the records just before a fault.
    on_record: (record, { bytes }) => void waiting.push({ record, end: bytes }),
  }).on("error", () => undefined);

  const position = { row: 1, line: 1 };
  /** The bytes from `start` on, which no record has taken yet. */
  let [unread, start] = [[] as Buffer[], 0];
  function* taken(error: unknown): Generator<CsvRecord> {
    for (const parsed of waiting.splice(0)) {
      const bytes = unread.length === 1 ? (unread[0] as Buffer) : Buffer.concat(unread);
      const raw = bytes.toString("utf8", 0, parsed.end - start);
      const record = recordOf(parsed.record, raw, position, name);
      // A space after the line's end belongs to the next record.
      const end = parsed.end - Number(raw.endsWith("\n ") || raw.endsWith("\r "));
      [unread, start] = [[bytes.subarray(end - start)], end];
      yield record;
      position.row++;
      position.line +=
        1 + (record.quoted.includes(true) ? (parsed.record.join().match(/\r\n?|\n/g)?.length ?? 0) : 0);
    }
    if (error instanceof CsvError && error.code === "CSV_MAX_RECORD_SIZE")
      throw pastLimit("importRowBytes", `${name}, ${positionText(position)}`);
    if (error instanceof CsvError) throw unclosed(name, position, Number(error.index));
    if (error instanceof Error) throw error;
  }
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 14 })) {
    unread.push(chunk as Buffer);
    yield* taken(await new Promise((resolve) => parser.write(chunk, resolve)));
  }
  yield* taken(await new Promise((resolve) => parser.end(resolve)));
}
