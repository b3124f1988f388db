// The queries that export a grid's contents: a table's rows, or a section of one file.
import { collect } from "../../base/collections";
import { present } from "../../base/errors";
import {
  type Session,
  cellText,
  checkedExpression,
  loadRows,
  matchingRows,
  openStandaloneParquet,
  prepareFilter,
} from "../../engine";
import type { Scan } from "../../model/scan";
import { type DataType, SIMPLE_KINDS, type Value, optionalField } from "../../model/schema";
import { type Cell, parseScalar } from "../../model/value";
import { TABLE_NAME } from "../../sql/table-names";
import { type SortKey, sortSql } from "../../sql/duckdb/sort";
import { namedColumns, positionalNames, quoteName, withSqlNames } from "../../sql/duckdb/sql-text";
import { isEmptyCondition } from "../../sql/tokens";
import { parseType } from "../../sql/types";
import type { Storage } from "../../storage/storage";
import type { Section } from "../files/data-file";

const PAGE_ROWS = 50_000;

interface Search {
  readonly filter?: string;
  readonly sort?: readonly SortKey[];
}

export async function scanSql(session: Session, scan: Scan, search: Search): Promise<string> {
  const filter = await prepareFilter(session, scan, search.filter);
  const files = await collect(scan.files(filter.predicate, session.signal));
  const { sql, isOrdered } = await matchingRows(session, scan, files, filter);
  const keys = sortSql(search.sort, scan.fields);
  // Columns are named last, because one of them may be called `file` or `c0`.
  const order = keys.length === 0 && isOrdered ? "" : `ORDER BY ${[...keys, "file", "pos"].join(", ")}`;
  return `SELECT ${namedColumns(withSqlNames(scan.fields))} FROM (SELECT * FROM (${sql}) ${order})`;
}

export async function parquetSql(
  session: Session,
  storage: Storage,
  location: string,
  { filter = "", sort }: Search,
): Promise<string> {
  const file = await openStandaloneParquet(session, storage, location);
  const fields = withSqlNames(file.fields);
  const where = isEmptyCondition(filter)
    ? ""
    : `WHERE ${(await checkedExpression(session, filter, fields)).sql}`;
  const matching = `FROM (${file.sql}) AS ${TABLE_NAME} ${where}`;
  const keys = sortSql(sort, fields);
  if (keys.length === 0) return matching;
  const sorted = `FROM (${matching}) AS matching(${positionalNames(fields.length).join(", ")}) ORDER BY ${keys.join(", ")}`;
  return `SELECT ${namedColumns(fields)} FROM (${sorted})`;
}

/** Undefined for a nested type or a variant. */
function plainType(text: string): DataType | undefined {
  if (/^(decimal\(|fixed\[)/.test(text)) return parseType(text);
  const kind = SIMPLE_KINDS.find((simple) => simple === text && simple !== "variant");
  return kind && { kind };
}

/** For rows that Lakescope decodes itself, which are loaded into the engine. Nested values become JSON. */
export async function sectionSql(session: Session, section: Section, search: Search): Promise<string> {
  const first = await section.page({ ...search, offset: 0, limit: PAGE_ROWS }, session.signal);
  const types = first.columns.map(({ type }) => plainType(type));
  const fields = withSqlNames(
    first.columns.map(({ name }, index) => optionalField(name, types[index] ?? { kind: "string" })),
  );
  const valueOf = (cell: Cell, index: number): Value => {
    const type = types[index];
    if (cell === null || type === undefined) return cell === null ? null : JSON.stringify(cell);
    return present(parseScalar(type, cellText(cell)), `the ${type.kind} ${cellText(cell)}`);
  };
  const table = await loadRows(session, fields, []);
  for (let { rows } = first, offset = PAGE_ROWS; rows.length > 0; offset += PAGE_ROWS) {
    const batch = await loadRows(
      session,
      fields,
      rows.map((row) => row.map(valueOf)),
    );
    await session.run(`INSERT INTO ${table} FROM ${batch}; DROP TABLE ${batch}`);
    rows =
      rows.length < PAGE_ROWS
        ? []
        : (await section.page({ ...search, offset, limit: PAGE_ROWS }, session.signal)).rows;
  }
  const columns = fields.map(
    ({ name }, index) => `c${index}${types[index] === undefined ? "::JSON" : ""} AS ${quoteName(name)}`,
  );
  return `SELECT ${columns.join(", ")} FROM ${table}`;
}
