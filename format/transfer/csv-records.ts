// CSV text as records of cells.
import { invalid } from "../errors";

export interface CsvRecord {
  /** As a spreadsheet numbers it. */
  readonly row: number;
  /** As a text editor does, which differs after a cell with a line break. */
  readonly line: number;
  /** Null for a cell with nothing in it, not even quotes. */
  readonly cells: readonly (string | null)[];
  readonly quoted: readonly boolean[];
}

export function placeOf({ row, line }: Pick<CsvRecord, "row" | "line">): string {
  return row === line ? `row ${row}` : `row ${row} (line ${line})`;
}

function closingQuote(text: string, from: number): number {
  let at = text.indexOf('"', from);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at;
}

export function* csvRecords(text: string, delimiter: string, name: string): Generator<CsvRecord> {
  const cellEnd = new RegExp(`[\\r\\n\\u{${delimiter.charCodeAt(0).toString(16)}}]|$`, "gu");
  const endFrom = (from: number): number => {
    cellEnd.lastIndex = from;
    return cellEnd.exec(text)?.index ?? text.length;
  };
  for (let at = 0, row = 1, line = 1; at < text.length; row++, line++) {
    const record = { row, line, cells: [] as (string | null)[], quoted: [] as boolean[] };
    do {
      let start = at;
      while (text[start] === " ") start++;
      record.quoted.push(text[start] === '"');
      if (text[start] === '"') {
        const close = closingQuote(text, start + 1);
        at = endFrom(close + 1);
        if (close < 0 || text.slice(close + 1, at).trim() !== "") {
          throw invalid(
            `${name}, ${placeOf(record)}: the quotes of cell ${record.cells.length + 1} do not close at its end.`,
            'Close them, and write a quote inside a cell as "".',
          );
        }
        const cell = text.slice(start + 1, close);
        line += cell.match(/\r\n?|\n/g)?.length ?? 0;
        record.cells.push(cell.replaceAll('""', '"'));
      } else {
        const end = endFrom(at);
        record.cells.push(end === at ? null : text.slice(at, end));
        at = end;
      }
    } while (text[at++] === delimiter);
    if (text[at - 1] === "\r" && text[at] === "\n") at++;
    yield record;
  }
}
