// Finds the table in a CSV file as people save it: its delimiter, its header, and the rows that are only spacing.
import { groupBy } from "../collections";
import { countText, listText } from "../display";
import { TableError, invalid } from "../errors";
import { type CsvRecord, csvRecords, placeOf } from "./csv-records";
import type { TextRow, TextRows } from "./text-rows";

const DELIMITERS = new Map([
  [",", "commas"],
  [";", "semicolons"],
  ["\t", "tabs"],
  ["|", "bars"],
]);
const SAMPLE_RECORDS = 200;

function isFilled(cell: string | null | undefined): cell is string {
  return typeof cell === "string" && cell.trim() !== "";
}

function filledCells({ cells }: CsvRecord): string[] {
  return cells.filter(isFilled).map((cell) => cell.trim());
}

/** The first records that hold something, as far as they can be read with this delimiter. */
function sampleOf(text: string, delimiter: string): CsvRecord[] {
  const sample: CsvRecord[] = [];
  try {
    for (const record of csvRecords(text, delimiter, ""))
      if (record.cells.some(isFilled) && sample.push(record) === SAMPLE_RECORDS) break;
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
  }
  return sample;
}

function commonest(widths: readonly number[]): { width: number; count: number } {
  const tallies = [...groupBy(widths, (width) => width)].map(([width, all]) => ({
    width,
    count: all.length,
  }));
  return tallies.sort((a, b) => b.count - a.count || b.width - a.width)[0] ?? { width: 0, count: 0 };
}

/** The one that splits the most records alike. In a tie, commas are the likeliest to be part of the text. */
function delimiterOf(text: string): string {
  const scores = [...DELIMITERS.keys()].map((delimiter) => {
    const { width, count } = commonest(sampleOf(text, delimiter).map(({ cells }) => cells.length));
    return { delimiter, width, count: width > 1 ? count : 0 };
  });
  const [best] = scores.reverse().sort((a, b) => b.count - a.count || b.width - a.width);
  return best === undefined || best.count === 0 ? "," : best.delimiter;
}

/** A title or a note fills a cell or two. The names that are expected, if any are, tell more surely. */
function headerOf(sample: readonly CsvRecord[], expected: readonly string[]): CsvRecord | undefined {
  const names = new Set(expected.map((name) => name.toLowerCase()));
  const knownIn = (record: CsvRecord): number =>
    filledCells(record).filter((cell) => names.has(cell.toLowerCase())).length;
  // A title may be the name of one column.
  const [named] = sample
    .filter((record) => knownIn(record) * 2 > filledCells(record).length)
    .sort((a, b) => knownIn(b) - knownIn(a));
  const { width } = commonest(sample.map(({ cells }) => cells.findLastIndex(isFilled) + 1));
  // pandas and R leave the first column, the index, with no name.
  const isIndexed = ({ cells }: CsvRecord): boolean =>
    width === 3 && cells.slice(1, 3).filter(isFilled).length === 2;
  const wide = sample.find((record) => filledCells(record).length >= Math.min(width, 3) || isIndexed(record));
  const isWideKnown = wide !== undefined && knownIn(wide) > 0;
  return isWideKnown && wide.row < (named?.row ?? 0) ? wide : (named ?? wide);
}

function ensureHeader(name: string, header: CsvRecord, titles: readonly CsvRecord[]): void {
  const names = filledCells(header);
  const values = names.filter((cell) => /^[-+]?\d[\d.,:/ -]*$/.test(cell));
  // Years may head columns, but not after rows that might themselves have been the header.
  if (values.some((cell) => titles.length > 0 || !/^(19|20)\d\d(-\d\d)?$/.test(cell))) {
    throw invalid(
      `${name} seems to have no header: its ${placeOf(header)} holds ${listText(values, 3)}.`,
      "Start the file with a row that names every column.",
    );
  }
  const [repeated] =
    [...groupBy(names, (cell) => cell.toLowerCase()).values()].find(({ length }) => length > 1) ?? [];
  if (repeated !== undefined)
    throw invalid(`${name}, ${placeOf(header)}: two columns are named ${repeated}.`, "Rename one of them.");
}

function withoutLeadingSpace({ cells, quoted }: CsvRecord): CsvRecord["cells"] {
  return cells.map((cell, index) =>
    index === 0 || quoted[index] === true ? cell : cell?.replace(/^ /, "") || null,
  );
}

function* bodyRows(name: string, records: Iterable<CsvRecord>, header: CsvRecord): Generator<TextRow> {
  const named = header.cells.flatMap((cell, index) => (isFilled(cell) ? [index] : []));
  const width = (named.at(-1) ?? 0) + 1;
  const isAllQuoted = named.every((index) => header.quoted[index]);
  // Where everything has quotes, they cannot be what tells empty text from null.
  const valueOf = (cell: string | null = null): string | null => (cell === "" && isAllQuoted ? null : cell);
  // A header of `a, b, c` shows that the space belongs to the delimiter.
  const isSpaced = width > 1 && header.cells.slice(1, width).every((cell) => cell?.startsWith(" ") === true);
  for (const record of records) {
    const { row } = record;
    const cells = isSpaced ? withoutLeadingSpace(record) : record.cells;
    if (row <= header.row || cells.every((cell) => !isFilled(cell) && valueOf(cell) !== "")) continue;
    const place = placeOf(record);
    const stray = cells.findIndex((cell, index) => isFilled(cell) && !isFilled(header.cells[index]));
    if (stray >= 0) {
      throw invalid(
        `${name}, ${place}: cell ${stray + 1} holds ${cells[stray]?.slice(0, 80) ?? ""}, and the header has no name for it.`,
        "Name that column, or put quotes around a value that holds the delimiter.",
      );
    }
    if (cells.length < width) {
      throw invalid(
        `${name}, ${place} has ${countText(cells.length, "cell")}, and the header has ${width}.`,
        "Complete the row, or remove it if it is a note.",
      );
    }
    if (width > 1 && named.every((index) => record.cells[index] === header.cells[index]))
      throw invalid(`${name}, ${place} repeats the header.`, "Remove that row.");
    yield { place, cells: named.map((index) => valueOf(cells[index])) };
  }
}

/** `expected` are the names of the columns that the rows are for, if those are known. */
export function readCsv(name: string, whole: string, expected: readonly string[]): TextRows {
  const [hint = "", declared] = /^"?sep=(.)"?[,;\t]*(?=[\r\n])/i.exec(whole) ?? [];
  const text = whole.slice(hint.length);
  const delimiter = declared ?? delimiterOf(text);
  const sample = sampleOf(text, delimiter);
  const header = headerOf(sample, expected);
  if (header === undefined) {
    // Quotes that never close are the other way to find no record, and this reports them.
    Array.from(csvRecords(text, delimiter, name));
    throw invalid(`${name} is empty.`, "Give a file with a header and rows.");
  }
  const titles = sample.slice(0, sample.indexOf(header));
  ensureHeader(name, header, titles);
  const skipped = titles.map((title) => `"${filledCells(title).join(" ").slice(0, 60)}"`);
  return {
    name,
    columns: filledCells(header),
    delimiter,
    description: `separated by ${DELIMITERS.get(delimiter) ?? delimiter}, with the header in ${placeOf(header)}`,
    warnings:
      titles.length === 0
        ? []
        : [
            `Left out of ${name}: ${countText(titles.length, "row")} above the header, ${listText(skipped, 3)}.`,
          ],
    rows: () => bodyRows(name, csvRecords(text, delimiter, name), header),
  };
}
