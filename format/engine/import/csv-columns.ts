// Converts the columns of a CSV file, each to its table column's type or an inferred one. One pass in DuckDB finds the
// columns with only plain cells (see plain-cells.ts). The others go through JavaScript, once for each distinct text.
import type { DataType, Scalar, Value } from "../../model/schema";
import { quoteText } from "../../sql/duckdb/sql-text";
import type { Session } from "../session/session";
import { defineFunction } from "../session/values";
import { NULL_TEXTS } from "./cell-values";
import type { CsvBody } from "./csv-body";
import type { FileColumn } from "./file-column";
import { NUMBERS } from "./notations";
import { type DecimalSeparator, type PlainCells, plainCells } from "./plain-cells";

const BOOLEAN: DataType = { kind: "boolean" };
const REMEMBERED_TEXTS = 100_000;

function decimalSeparator({ conventions }: FileColumn): DecimalSeparator {
  const convention = conventions.conventionOf(NUMBERS);
  return convention === undefined ? undefined : convention === 0 ? "." : ",";
}

/** The column's test and cast for plain cells, assuming that the cells sampled so far are typical. */
export function plainReading(column: FileColumn, cell: string): PlainCells | undefined {
  const { type, required } = column.field();
  if (column.isText()) return { test: "true", value: cell };
  const plain = plainCells(
    type,
    cell,
    decimalSeparator(column),
    column.isInferred(),
    column.conventions.timeZone,
  );
  // Until the sample has a value for the column, only null is plain in it.
  if (plain === undefined && type.kind !== "string") return undefined;
  const isNull = required ? "false" : `${cell} IN (${NULL_TEXTS.map(quoteText).join(", ")})`;
  return {
    test: `CASE WHEN ${plain?.test ?? "false"} THEN true ELSE ${isNull} END`,
    value: plain?.value ?? cell,
  };
}

/** An aggregate that gives one cell that is not plain, or null if all are. */
export function nonPlainCellSql(reading: PlainCells | undefined, cell: string): string {
  if (reading === undefined || reading.test === "true") return "NULL";
  // The longest is the likeliest to need the widest type.
  return `substr(max(CASE WHEN ${cell} IS NULL THEN NULL WHEN ${reading.test} THEN NULL ELSE printf('%09d', strlen(${cell})) || ${cell} END), 10)`;
}

/** Runs `visit` on each text of a table whose one column is `text`. */
async function forEachText(session: Session, table: string, visit: (text: string) => void): Promise<void> {
  const visitor = await defineFunction(session, BOOLEAN, (text) => {
    visit(String(text));
    return true;
  });
  await session.run(`SELECT count(${visitor}(text)) FROM ${table}`);
}

export interface ColumnReading {
  readonly value: string;
  /** True of the cells that do not fit. Absent when all do. */
  readonly isMisfit?: string;
}

/** Converts a column in JavaScript. `column` must not have seen any cell yet. */
export async function readByText(
  session: Session,
  body: CsvBody,
  column: FileColumn,
  cell: string,
): Promise<ColumnReading> {
  const texts = session.uniqueName("texts");
  await session.run(
    `CREATE TABLE ${texts} AS SELECT DISTINCT ${cell} AS text FROM (${body.sql}) WHERE ${cell} IS NOT NULL`,
  );
  await forEachText(session, texts, (text) => column.conventions.see(text));
  if (column.isInferred()) await forEachText(session, texts, (text) => column.survey(text));
  const { type } = column.field();
  let fitsAll = true as boolean;
  if (type.kind !== "string")
    await forEachText(session, texts, (text) => (fitsAll &&= column.misfit(text) === undefined));
  await session.run(`DROP TABLE ${texts}`);
  if (type.kind === "string") return { value: cell };
  if (!fitsAll) {
    const test = (text: Scalar): boolean => column.misfit(String(text)) !== undefined;
    const isMisfit = await defineFunction(session, BOOLEAN, test);
    return { value: "NULL", isMisfit: `${isMisfit}(${cell})` };
  }
  const remembered = new Map<string, Value>();
  const convert = await defineFunction(session, type, (given) => {
    const text = String(given);
    const value = remembered.get(text) ?? column.value(text);
    if (remembered.size < REMEMBERED_TEXTS && text.length < 64) remembered.set(text, value);
    return value;
  });
  return { value: `${convert}(${cell})` };
}
