// Filtering, sorting and paging for one file that is read on its own, outside any table.
import { TableError, corrupt, messageOf } from "../../base/errors";
import type { PageRequest } from "../../model/outline";
import type { ResultSet } from "../../model/result";
import { type Field, type Value, mapFields, optionalField } from "../../model/schema";
import type { SqlSettings } from "../../model/work";
import { type SortKey, sortSql } from "../../sql/duckdb/sort";
import { positionalNames, withSqlNames } from "../../sql/duckdb/sql-text";
import { isEmptyCondition } from "../../sql/tokens";
import type { Storage } from "../../storage/storage";
import { openStandaloneParquet } from "../read/parquet-input";
import { readResult } from "../session/cells";
import { type Session, openSession } from "../session/session";
import { loadRows } from "../session/values";
import { asTable, checkedExpression, ensureBoolean, filterRows } from "./filter";

const BATCH_LINES = 8192;

interface Search extends SqlSettings {
  readonly filter?: string;
  readonly sort?: readonly SortKey[];
}

function hasFilter({ filter = "" }: Search): boolean {
  return !isEmptyCondition(filter);
}

/** `relation` and the result have the columns `c0, c1, …`, then `pos`. The filter is checked as a table's is. */
async function matching(
  session: Session,
  relation: string,
  fields: readonly Field[],
  search: Search,
): Promise<string> {
  if (!hasFilter(search)) return relation;
  const named = withSqlNames(fields);
  const { sql } = await checkedExpression(session, search.filter ?? "", named);
  await session.run(`SELECT 1 FROM ${asTable(named, relation)} WHERE ${sql} LIMIT 0`);
  await ensureBoolean(session, `SELECT ${sql} FROM ${asTable(named, relation)}`, "The condition");
  return filterRows(session, named, relation, ["pos"], sql);
}

interface ParquetSource {
  readonly storage: Storage;
  readonly location: string;
}

async function parquetMatches(
  session: Session,
  { storage, location }: ParquetSource,
  search: Search,
): Promise<{ sql: string; fields: readonly Field[] }> {
  const { fields, from } = await openStandaloneParquet(session, storage, location);
  const columns = fields.map((_, index) => `s${index} AS c${index}`);
  const stored = `SELECT ${columns.join(", ")}, file_row_number AS pos FROM ${from}`;
  return { sql: await matching(session, stored, fields, search), fields };
}

/**
 * Reports a failure as the file's corruption. Without a filter the SQL is all ours, so an invalid value is the file's
 * too.
 */
async function reportingCorruption<T>(
  { location }: ParquetSource,
  search: Search,
  work: Promise<T>,
): Promise<T> {
  try {
    return await work;
  } catch (error) {
    const isFile =
      error instanceof TableError &&
      !/(Parser|Binder|Catalog) Error/.test(messageOf(error.cause)) &&
      (error.code === "corrupt" || (error.code === "invalid" && !hasFilter(search)));
    throw isFile ? corrupt(location, `its rows cannot be decoded. ${error.message}`, error) : error;
  }
}

export async function readParquetPage(
  file: ParquetSource,
  query: Search & PageRequest,
  signal: AbortSignal,
): Promise<ResultSet> {
  const { offset, limit } = query;
  await using session = await openSession(signal, query);
  const { sql: from, fields } = await parquetMatches(session, file, query);
  const keys = sortSql(query.sort, fields);
  const window = `LIMIT ${limit} OFFSET ${offset}`;
  // A range of positions lets DuckDB skip whole row groups, which OFFSET does not.
  const range = `WHERE pos >= ${offset} AND pos < ${offset + limit}`;
  const tail =
    keys.length > 0 ? `ORDER BY ${keys.join(", ")}, pos ${window}` : hasFilter(query) ? window : range;

  const sql = `SELECT ${positionalNames(fields.length).join(", ")} FROM (${from}) ${tail}`;
  const { columns, rows } = await reportingCorruption(file, query, session.stream(sql).then(readResult));
  return { columns: columns.map(({ type }, index) => ({ name: fields[index]?.name ?? "", type })), rows };
}

export async function countParquetRows(
  file: ParquetSource,
  filter: string,
  signal: AbortSignal,
  settings?: SqlSettings,
): Promise<number> {
  await using session = await openSession(signal, settings);
  const { sql: from } = await parquetMatches(session, file, { filter });
  return await reportingCorruption(file, { filter }, session.count(`SELECT count(*) FROM (${from})`));
}

/** DuckDB has no struct without members, which is what an unpartitioned table's manifests hold. */
function loadable(field: Field): Field {
  const { type } = field;
  if (type.kind === "variant") return { ...field, type: { kind: "string" } };
  if (type.kind !== "struct" || type.fields.length > 0) return field;
  return { ...field, type: { kind: "struct", fields: [optionalField("_", { kind: "unknown" })] } };
}

interface Searchable {
  readonly fields: readonly Field[];
  slice(offset: number, limit: number, signal: AbortSignal): Promise<readonly (readonly Value[])[]>;
}

/** The positions of the lines that match, in the order asked for. A `variant` is compared as text. */
export async function searchLines(
  source: Searchable,
  search: Search,
  signal: AbortSignal,
): Promise<Float64Array> {
  const { fields } = source;
  const order = [...sortSql(search.sort, fields), "pos"].join(", ");
  const types = [...withSqlNames(mapFields(fields, loadable)), { type: { kind: "double" } } as const];
  const asLoaded = (value: Value, column: number): Value =>
    fields[column]?.type.kind === "variant" && value !== null ? String(value) : value;

  await using session = await openSession(signal, search);
  const table = await loadRows(session, types, []);
  const relation = `SELECT * FROM ${table} AS stored(${[...positionalNames(fields.length), "pos"].join(", ")})`;
  // The filter is checked before any line is loaded, so that a mistake in it is reported at once.
  const from = await matching(session, relation, fields, search);
  for (let offset = 0, isFull = true; isFull; offset += BATCH_LINES) {
    const lines = await source.slice(offset, BATCH_LINES, signal);
    const numbered = lines.map((line, index) => [...line.map(asLoaded), offset + index]);
    const batch = await loadRows(session, types, numbered);
    await session.run(`INSERT INTO ${table} FROM ${batch}; DROP TABLE ${batch}`);
    isFull = lines.length === BATCH_LINES;
  }

  const positions: number[] = [];
  for await (const chunk of (await session.stream(`SELECT pos FROM (${from}) ORDER BY ${order}`)).chunks)
    positions.push(...chunk.getColumnValues(0).map(Number));
  return Float64Array.from(positions);
}
