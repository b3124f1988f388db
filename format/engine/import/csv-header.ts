// Finds the table in a CSV file as people save it: its delimiter, and its header below any titles.
import { groupBy } from "../../base/collections";
import { listText } from "../../base/display";
import { TableError, invalid } from "../../base/errors";
import { localStorage } from "../../storage/local/local";
import { type CsvRecord, csvRecords, positionText } from "./csv-records";
import { DATES, NUMBERS } from "./notations";
import { type TextFile, ambiguityError } from "./text-file";

export interface CsvLayout {
  readonly delimiter: string;
  readonly header: CsvRecord;
  /** The non-empty rows above the header. */
  readonly titles: readonly CsvRecord[];
  /** The first non-empty rows below the header. */
  readonly sample: readonly CsvRecord[];
  /** The columns that have a name, each with its index among a record's cells. */
  readonly columns: readonly { readonly name: string; readonly index: number }[];
}

export const DELIMITERS = new Map([
  [",", "commas"],
  [";", "semicolons"],
  ["\t", "tabs"],
  ["|", "bars"],
]);

/** pandas and R leave the first column, the index, with no name. This is the one that Spark gives it. */
export const INDEX_COLUMN = "_c0";

const SAMPLE_RECORDS = 200;
const OFFERED_ROWS = 20;

export function isFilled(cell: string | null | undefined): cell is string {
  return typeof cell === "string" && cell.trim() !== "";
}

export function filledCells({ cells }: CsvRecord): string[] {
  return cells.filter(isFilled).map((cell) => cell.trim());
}

function isValue(cell: string): boolean {
  return [NUMBERS, DATES].some((notation) => notation.readings(cell.trim()).some(Boolean));
}

interface Sample {
  readonly delimiter: string;
  /** The first non-empty records, as far as they can be parsed with this delimiter. */
  readonly records: readonly CsvRecord[];
  readonly fault?: TableError;
}

async function sampleOf(file: TextFile, path: string, delimiter: string, firstRow: number): Promise<Sample> {
  const records: CsvRecord[] = [];
  try {
    for await (const record of csvRecords(path, delimiter, file.name)) {
      if (record.row >= firstRow && record.cells.some(isFilled)) records.push(record);
      if (records.length === SAMPLE_RECORDS) break;
    }
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    return { delimiter, records, fault: error };
  }
  return { delimiter, records };
}

function commonest(widths: readonly number[]): { width: number; count: number } {
  const groups = [...groupBy(widths, (width) => width)];
  const tallies = groups.map(([width, all]) => ({ width, count: all.length }));
  return tallies.sort((a, b) => b.count - a.count || b.width - a.width)[0] ?? { width: 0, count: 0 };
}

/** Chooses the delimiter that gives the most records the same width. A comma loses ties, as it is likeliest to be text. */
async function bestSample(file: TextFile, path: string, headerRow: number | undefined): Promise<Sample> {
  const head = (await localStorage.readRange(path, 0, 256)).toString();
  const [, declared] = /^"?sep=(.)"?[,;\t]*[\r\n]/i.exec(head) ?? [];
  if (declared !== undefined) return sampleOf(file, path, declared, headerRow ?? 2);
  const commas = await sampleOf(file, path, ",", headerRow ?? 1);
  let best = { sample: commas, width: 1, count: 0 };
  for (const delimiter of DELIMITERS.keys()) {
    const sample = delimiter === "," ? commas : await sampleOf(file, path, delimiter, headerRow ?? 1);
    const { width, count } = commonest(sample.records.map(({ cells }) => cells.length));
    const splits = width > 1 && (headerRow === undefined || sample.records[0]?.cells.length !== 1);
    if (splits && (count - best.count || width - best.width) >= 0) best = { sample, width, count };
  }
  return best.sample;
}

function isIndexed({ cells }: CsvRecord): boolean {
  const last = cells.findLastIndex(isFilled);
  return !isFilled(cells[0]) && last > 0 && cells.slice(1, last).every(isFilled);
}

/** A title or a note fills only a cell or two. Known column names, if there are any, are stronger evidence. */
function likeliestHeader(
  records: readonly CsvRecord[],
  knownIn: (record: CsvRecord) => number,
): CsvRecord | undefined {
  // A title may be the name of one column.
  const [named] = records
    .filter((record) => knownIn(record) * 2 > filledCells(record).length)
    .sort((a, b) => knownIn(b) - knownIn(a));
  const { width } = commonest(records.map(({ cells }) => cells.findLastIndex(isFilled) + 1));
  const wide = records.find(
    (record) => filledCells(record).length + Number(isIndexed(record)) >= Math.min(width, 3),
  );
  const isWideKnown = wide !== undefined && knownIn(wide) > 0;
  return isWideKnown && wide.row < (named?.row ?? 0) ? wide : (named ?? wide);
}

/** Whether a row has no numbers or dates, and has words above columns that do, so that it cannot be data. */
function headsValues(header: CsvRecord, below: readonly CsvRecord[]): boolean {
  const isWord = (cell: string | null): boolean =>
    isFilled(cell) && /^(?!(null|none|nan|#?n\/?a|\\N|-?inf)$).*\p{L}/iu.test(cell.trim());
  const columns = header.cells.map((_, index) => below.map(({ cells }) => cells[index]).filter(isFilled));
  const heads = header.cells.filter((_, index) => columns[index]?.length && columns[index].every(isValue));
  return !filledCells(header).some(isValue) && heads.length > 0 && heads.every(isWord);
}

/** Whether a row starts with two words, as a header that lacks its last names would. */
function startsWithNames({ cells }: CsvRecord): boolean {
  return [cells[0], cells[1]].every((cell) => isFilled(cell) && !isValue(cell));
}

/** A short header looks like a title, and the row below it like a header. So the choice needs further evidence. */
function isCertain(
  records: readonly CsvRecord[],
  header: CsvRecord,
  knownIn: (record: CsvRecord) => number,
): boolean {
  const at = records.indexOf(header);
  const [titles, below] = [records.slice(0, at), records.slice(at + 1)];
  /** Whether an empty row comes before this record but not after it. */
  const isSetApart = (index: number): boolean => {
    const [before = 0, own = 0, after = own + 1] = records.slice(index - 1, index + 2).map(({ row }) => row);
    return own > before + 1 && after === own + 1;
  };
  if (at === 0) {
    const [next] = below;
    const mayBeTitle =
      next !== undefined && below.length > 1 && isSetApart(1) && !filledCells(next).some(isValue);
    return knownIn(header) > 0 || !mayBeTitle;
  }
  const isComment = (title: CsvRecord): boolean =>
    (filledCells(title).length === 1 ? /^(#|```)/ : /^# /).test(title.cells[0] ?? "");
  if (titles.every(isComment)) return true;
  const width = filledCells(header).length;
  if (titles.some((title) => filledCells(title).length >= width + Number(isSetApart(at)))) return false;
  if (titles.some((title) => knownIn(title) > 0 && knownIn(title) >= knownIn(header))) return false;
  if (knownIn(header) * 2 > width) return true;
  const evidence = [isSetApart(at), headsValues(header, below)];
  return titles.some(startsWithNames) ? evidence.every(Boolean) : evidence.some(Boolean);
}

function ambiguousHeader(file: TextFile, { records, delimiter }: Sample, message: string): TableError {
  return ambiguityError(file, {
    message,
    remedy: "Start the file with a row that names every column, or say which row is the header",
    option: "header-row",
    example: String(records[0]?.row),
    title: "Choose the Header…",
    choices: records.slice(0, OFFERED_ROWS).map(({ row, cells }) => ({
      value: String(row),
      label: `Row ${row}`,
      sample: cells.join(delimiter).slice(0, 120),
    })),
  });
}

function headerOf(file: TextFile, sample: Sample, first: CsvRecord, expected: readonly string[]): CsvRecord {
  const names = new Set(expected.map((name) => name.toLowerCase()));
  const knownIn = (record: CsvRecord): number =>
    filledCells(record).filter((cell) => names.has(cell.toLowerCase())).length;
  const header = likeliestHeader(sample.records, knownIn) ?? first;
  if (!isCertain(sample.records, header, knownIn)) {
    const other = header === first ? (sample.records[1] ?? first) : header;
    const isShort = filledCells(first).length < filledCells(other).length;
    throw ambiguousHeader(
      file,
      sample,
      `${file.name}, ${positionText(first)} could be a title, or a header${isShort ? ` with fewer names than ${positionText(other)} has values` : ""}.`,
    );
  }
  // Years are accepted as column names only in the first row. Further down, an earlier row may be the header.
  const values = filledCells(header).filter((cell) => /^[-+]?\d[\d.,:/ -]*$/.test(cell));
  if (values.some((cell) => header !== first || !/^(19|20)\d\d(-\d\d)?$/.test(cell))) {
    throw ambiguousHeader(
      file,
      sample,
      `${file.name} seems to have no header: its ${positionText(header)} holds ${listText(values, 3)}.`,
    );
  }
  return header;
}

/** `path` has the file's text. `expected` are the names of the columns that the rows are for, if those are known. */
export async function csvLayout(
  file: TextFile,
  path: string,
  expected: readonly string[],
): Promise<CsvLayout> {
  const asked = file.options["header-row"];
  const found = await bestSample(file, path, asked === undefined ? undefined : Number(asked));
  const { delimiter, records, fault } = found;
  const [first] = records;
  if (fault !== undefined && first === undefined) throw fault;
  if (asked !== undefined && first?.row !== Number(asked))
    throw invalid(
      `Row ${asked} of ${file.name} is empty.`,
      "Give the number of the row that names the columns.",
    );
  if (first === undefined) throw invalid(`${file.name} is empty.`, "Give a file with a header and rows.");

  const header = asked === undefined ? headerOf(file, found, first, expected) : first;
  const sample = records.slice(records.indexOf(header) + 1);
  const hasIndex = isIndexed(header) && sample.some(({ cells }) => isFilled(cells[0]));
  const columns = header.cells.flatMap((cell, index) =>
    isFilled(cell)
      ? [{ name: cell.trim(), index }]
      : index === 0 && hasIndex
        ? [{ name: INDEX_COLUMN, index }]
        : [],
  );
  const [repeated] =
    [...groupBy(columns, ({ name }) => name.toLowerCase()).values()].find(({ length }) => length > 1) ?? [];
  if (repeated !== undefined)
    throw invalid(
      `${file.name}, ${positionText(header)}: two columns are named ${repeated.name}.`,
      "Rename one of them.",
    );
  return { delimiter, header, titles: records.slice(0, records.indexOf(header)), sample, columns };
}
