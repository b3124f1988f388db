// A CSV file as a query, with every cell checked first.
import { countText, listText } from "../../base/display";
import { type TableError, present } from "../../base/errors";
import { addNotes } from "../../model/preview-notes";
import { byName } from "../../model/schema";
import { positionalNames, quoteText } from "../../sql/duckdb/sql-text";
import type { Session } from "../session/session";
import { type CsvBody, type CsvText, lineEndWatcher, rowPositionText, rowReader, scanBody } from "./csv-body";
import { type ColumnReading, nonPlainCellSql, plainReading, readByText } from "./csv-columns";
import { DELIMITERS, INDEX_COLUMN, csvLayout, filledCells } from "./csv-header";
import { positionText } from "./csv-records";
import { utf8Text } from "./encoding";
import { FileColumn, ensureReadable, misfitAt } from "./file-column";
import { GUARDED_FORMULA } from "./formulas";
import { type Destination, type FileRows, type TextFile, ambiguityError } from "./text-file";

interface ReadColumn extends ColumnReading {
  readonly column: FileColumn;
  /** Its name in the body's query. */
  readonly cell: string;
}

function isGuardedSql(cell: string): string {
  return `CASE WHEN starts_with(${cell}, '''') THEN regexp_matches(${cell}, ${quoteText(GUARDED_FORMULA)}) END`;
}

/** Only the file's owner knows whether an export put the apostrophe there, or it belongs to the text. */
function ambiguousApostrophe(file: TextFile, name: string, text: string): TableError {
  const sample = text.slice(0, 80);
  return ambiguityError(file, {
    message: `${file.name}: ${name} has ${sample}, whose apostrophe an export may have added to keep a spreadsheet from running it.`,
    remedy: "Say whether to remove or keep such apostrophes",
    option: "formula-apostrophes",
    example: "remove",
    title: "Choose the Text…",
    choices: [
      { value: "remove", label: "Remove the apostrophe", sample: sample.slice(1) },
      { value: "keep", label: "Keep it", sample },
    ],
  });
}

function observe(column: FileColumn, texts: readonly string[]): void {
  for (const text of texts) column.conventions.see(text);
  for (const text of texts) column.survey(text);
  // Converting the texts records a decimal comma, which the preview mentions.
  for (const text of texts) column.misfit(text);
}

/** Whether all of a column's cells are plain. `odd` is one that is not yet, but may become so by widening the type. */
async function isPlain(
  session: Session,
  body: CsvBody,
  column: FileColumn,
  cell: string,
  nonPlain: unknown,
): Promise<boolean> {
  const before = plainReading(column, cell);
  if (typeof nonPlain !== "string") return before !== undefined;
  observe(column, [nonPlain]);
  const after = plainReading(column, cell);
  if (after === undefined || after.test === before?.test) return false;
  const [[next] = []] = await session.rows(`SELECT ${nonPlainCellSql(after, cell)} FROM (${body.sql})`);
  return isPlain(session, body, column, cell, next);
}

async function ensureFit(
  session: Session,
  csv: CsvText,
  body: CsvBody,
  columns: readonly ReadColumn[],
): Promise<void> {
  const suspects = columns.filter(({ isMisfit }) => isMisfit !== undefined);
  if (suspects.length === 0) return;
  const [[number, ...texts] = []] = await session.rows(
    `SELECT number, ${suspects.map(({ cell }) => cell).join(", ")} FROM (SELECT *, row_number() OVER () AS number FROM (${body.sql}))
     WHERE ${suspects.map(({ isMisfit }) => isMisfit).join(" OR ")} LIMIT 1`,
  );
  const misfit = suspects.map(({ column }, at) => column.misfit(texts[at] as string | null)).find(Boolean);
  const position = await rowPositionText(csv, body, Number(number), session.signal);
  throw misfitAt(csv.name, position, present(misfit, "a misfit"));
}

/** Whether the first column is an index that only counts the rows, from 0 or 1, and so holds nothing of its own. */
async function countsRows(session: Session, body: CsvBody): Promise<boolean> {
  const [[isCount] = []] = await session.rows(
    `SELECT bool_and(c0 IS NOT DISTINCT FROM CAST(number - 1 AS VARCHAR)) OR bool_and(c0 IS NOT DISTINCT FROM CAST(number AS VARCHAR))
     FROM (SELECT c0, row_number() OVER () AS number FROM (${body.sql}))`,
  );
  return isCount === true;
}

export async function readCsv(session: Session, file: TextFile, destination: Destination): Promise<FileRows> {
  const { name } = file;
  const { inspect, lineEnd } = lineEndWatcher(name);
  let hasApostrophes = false as boolean;
  const { path, sizeBytes, encoding } = await utf8Text(session, file, (chunk) => {
    inspect(chunk);
    hasApostrophes ||= chunk.includes("'");
  });
  const expected = destination.fields.map((field) => field.name);
  const csv: CsvText = { name, path, ...(await csvLayout(file, path, expected)) };
  const { delimiter, header, titles } = csv;

  const sample = csv.sample.map(rowReader(csv));
  const sampled = csv.columns.map((each, index) => {
    const column = new FileColumn(each.name, destination, delimiter);
    ensureReadable(name, [column]);
    const texts = sample.flatMap((cells) => cells?.[index] ?? []);
    observe(column, texts);
    return { column, cell: `c${index}` };
  });
  const body = await scanBody(
    session,
    csv,
    lineEnd(),
    sampled.flatMap(({ column, cell }) => [
      nonPlainCellSql(plainReading(column, cell), cell),
      column.field().required ? `count(${cell})` : "NULL",
      hasApostrophes ? `min(CASE WHEN ${isGuardedSql(cell)} THEN ${cell} END)` : "NULL",
    ]),
  );

  const apostrophes = file.options["formula-apostrophes"];
  const columns: ReadColumn[] = [];
  for (const [index, { column: observed, cell }] of sampled.entries()) {
    const [nonPlain, valueCount, guarded] = body.totals.slice(index * 3);
    const plain = (await isPlain(session, body, observed, cell, nonPlain))
      ? plainReading(observed, cell)
      : undefined;
    const column = plain === undefined ? new FileColumn(observed.name, destination, delimiter) : observed;
    let { value, isMisfit }: ColumnReading = plain ?? (await readByText(session, body, column, cell));
    if (column.field().required && Number(valueCount) < body.rowCount)
      isMisfit = `${cell} IS NULL OR ${isMisfit ?? "false"}`;
    if (typeof guarded === "string" && column.field().type.kind === "string") {
      if (apostrophes === undefined) throw ambiguousApostrophe(file, column.name, guarded);
      if (apostrophes === "remove")
        value = `CASE WHEN ${isGuardedSql(cell)} THEN substr(${cell}, 2) ELSE ${cell} END`;
    }
    columns.push({ column, cell, value, isMisfit });
  }
  await ensureFit(session, csv, body, columns);

  const hasSpareIndex =
    destination.isDirect &&
    expected.length > 0 &&
    csv.columns[0]?.name === INDEX_COLUMN &&
    header.cells[0] !== INDEX_COLUMN &&
    byName(destination.fields, INDEX_COLUMN) === undefined &&
    (await countsRows(session, body));
  const kept = columns.slice(hasSpareIndex ? 1 : 0);
  const skipped = titles.map((title) => `"${filledCells(title).join(" ").slice(0, 60)}"`);
  const titleRows = `${countText(titles.length, "row")} above the header`;
  addNotes(session.scope, {
    details: [
      `Read ${name} as ${encoding}, separated by ${DELIMITERS.get(delimiter) ?? delimiter}, with the header in ${positionText(header)}.`,
      ...(hasSpareIndex ? ["Left out its first column, which has no name and only numbers the rows."] : []),
    ],
    warnings: titles.length === 0 ? [] : [`Left out of ${name}: ${titleRows}, ${listText(skipped, 3)}.`],
  });
  for (const { column } of kept) addNotes(session.scope, column.notes());
  return {
    sql: `SELECT * FROM (SELECT ${kept.map(({ value }) => value).join(", ")} FROM (${body.sql})) AS typed(${positionalNames(kept.length).join(", ")})`,
    fields: kept.map(({ column }) => column.field()),
    rowCount: body.rowCount,
    sizeBytes,
  };
}
