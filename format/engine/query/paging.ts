// Rows for the grid: a page at a time, in a stable order, opening as few files as it can.
import { isObject } from "../../base/json";
import { collect, sumOf } from "../../base/collections";
import { invalid, present } from "../../base/errors";
import { ANY_ROW, type Predicate, isAnyRow } from "../../model/predicate";
import type { PageRequest } from "../../model/outline";
import type { ResultSet } from "../../model/plan";
import { type Scan, type ScanFile, hasDeletes } from "../../model/scan";
import { type Field, typeText } from "../../model/schema";
import { TABLE_NAME, toEngineCondition } from "../../sql/dialect";
import type { Cell } from "../../model/value";
import { readResult } from "../session/cells";
import { settleComparisons } from "./comparisons";
import { predicateOf } from "./pushdown";
import { namedColumns } from "./query";
import { readLiveRows } from "../read/relation";
import { type Session, openSession } from "../session/session";
import { type SortKey, sortSql } from "../../sql/duckdb/sort";
import { positionalNames, quoteName, withSqlNames } from "../../sql/duckdb/sql-text";
import { expressionsSql, parseQuery, sourceCount } from "../session/syntax";
import { type TableUse, mentionedNames, tableUses } from "../../sql/duckdb/table-uses";
import { readTableFiles } from "../read/unreadable";

export interface Filter {
  /** In DuckDB's SQL, over the fields' names. Absent when every row is wanted. */
  readonly sql?: string;
  readonly predicate: Predicate;
  /** The only fields that it can read. */
  readonly fields?: readonly Field[];
}

const LARGEST_BATCH = 256;

/** An expression on one row, in DuckDB's SQL, checked to read nothing else and to write nothing. `fields` are the row's, under their names in SQL. */
export async function checkedExpression(
  session: Session,
  text: string,
  fields: readonly Field[] = [],
): Promise<{ sql: string; use: TableUse }> {
  const sql = toEngineCondition(text) ?? "()";
  const root = await parseQuery(session, `SELECT 1 FROM ${TABLE_NAME} WHERE ${sql}`);
  const [use] = tableUses(root);
  // Filters run in untrusted workspaces too.
  if (use === undefined || sourceCount(root) > 1) {
    throw invalid(
      "A condition or a value cannot read from a table or a file.",
      "Run that query first, and use its result.",
    );
  }
  const { isEdited } = await settleComparisons(session, root, new Map([[use.node, fields]]));
  const [edited = sql] = isEdited ? await expressionsSql(session, [root.where_clause].filter(isObject)) : [];
  return { sql: edited, use };
}

/** DuckDB would take any number but 0 for true, so that `WHERE id` matched nearly every row. */
export async function ensureBoolean(session: Session, query: string, subject: string): Promise<void> {
  const [type] = (await session.stream(`${query} LIMIT 0`)).types;
  if (String(type) === "BOOLEAN") return;
  throw invalid(
    `${subject} gives ${String(type).toLowerCase()}, not true or false.`,
    "Compare it with something, as in id = 1.",
  );
}

/** Checks a condition against the schema. Unless it is empty, this opens a transaction, as `prepareQuery` does. */
export async function prepareFilter(session: Session, scan: Scan, condition = ""): Promise<Filter> {
  if (toEngineCondition(condition) === undefined) return { predicate: ANY_ROW, fields: [] };
  const fields = withSqlNames(scan.fields);
  const { sql, use } = await checkedExpression(session, condition, fields);
  const noRows = await readLiveRows(session, scan, [], fields);
  const from = `(SELECT ${namedColumns(fields)} FROM (${noRows.sql})) AS ${TABLE_NAME}`;
  await session.run(`BEGIN; SELECT 1 FROM ${from} WHERE ${sql}`);
  await ensureBoolean(session, `SELECT ${sql} FROM ${from}`, "The condition");
  const mentioned = mentionedNames(present(use.select, "the query"));
  return {
    sql,
    predicate: await predicateOf(session, fields, use),
    fields: use.needsEveryColumn ? undefined : fields.filter(({ name }) => mentioned.has(name.toLowerCase())),
  };
}

/** For a condition that chooses whole files, which must not turn into all of them for want of being understood. */
export async function filePredicate(
  scan: Scan,
  condition: string | undefined,
  signal: AbortSignal,
): Promise<Predicate> {
  if (condition === undefined) return ANY_ROW;
  await using session = await openSession(signal);
  const { predicate } = await prepareFilter(session, scan, condition);
  if (!isAnyRow(predicate)) return predicate;
  throw invalid(
    `Files cannot be chosen by ${condition}.`,
    "Compare columns themselves with constants, as in event_ts >= '2026-03-01'.",
  );
}

/** The matching rows of some files, with the columns of a `FileRelation`. */
export async function matchingRows(
  session: Session,
  scan: Scan,
  files: readonly ScanFile[],
  filter: Filter,
): Promise<{ sql: string; isOrdered: boolean }> {
  const fields = withSqlNames(scan.fields);
  const live = await readLiveRows(session, scan, files, fields);
  if (filter.sql === undefined) return live;
  const [file, pos] = [session.uniqueName("file"), session.uniqueName("pos")];
  const named = `SELECT ${fields.length === 0 ? "" : `${namedColumns(fields)}, `}file AS ${file}, pos AS ${pos} FROM (${live.sql})`;
  const columns = [...fields.map(({ name }) => quoteName(name)), file, pos].join(", ");
  const positional = [...positionalNames(fields.length), "file", "pos"].join(", ");
  return {
    sql: `SELECT * FROM (SELECT ${columns} FROM (${named}) AS ${TABLE_NAME} WHERE ${filter.sql}) AS matching(${positional})`,
    isOrdered: live.isOrdered,
  };
}

/** Undefined when only reading the file can tell. */
function knownCount(file: ScanFile, filter: Filter): number | undefined {
  return filter.sql === undefined && !hasDeletes(file) ? file.recordCount : undefined;
}

async function select(
  session: Session,
  fields: readonly Field[],
  from: string,
  order: readonly string[],
  page?: PageRequest,
): Promise<readonly (readonly Cell[])[]> {
  const orderBy = order.length === 0 ? "" : `ORDER BY ${order.join(", ")}`;
  const limit = page === undefined ? "" : `LIMIT ${page.limit} OFFSET ${page.offset}`;
  const sql = `SELECT ${positionalNames(fields.length).join(", ")} FROM (${from}) ${orderBy} ${limit}`;
  return (await readResult(await session.stream(sql))).rows;
}

/** Reads files in growing batches, and stops as soon as the page is full. */
async function pageInFileOrder(
  session: Session,
  scan: Scan,
  filter: Filter,
  page: PageRequest,
): Promise<(readonly Cell[])[]> {
  const rows: (readonly Cell[])[] = [];
  let toSkip = page.offset;
  let batch: ScanFile[] = [];
  let batchSize = 1;

  async function readBatch(): Promise<void> {
    const { sql, isOrdered } = await matchingRows(session, scan, batch, filter);
    const available = toSkip === 0 ? Infinity : await session.count(`SELECT count(*) FROM (${sql})`);
    if (toSkip < available) {
      const wanted = { offset: toSkip, limit: page.limit - rows.length };
      rows.push(...(await select(session, scan.fields, sql, isOrdered ? [] : ["file", "pos"], wanted)));
    }
    toSkip = Math.max(0, toSkip - available);
    batch = [];
    batchSize = Math.min(batchSize * 4, LARGEST_BATCH);
  }

  /** The page's rows are at known positions, so only their row groups are fetched. */
  async function readWindow(file: ScanFile): Promise<void> {
    const window = { from: toSkip, to: toSkip + page.limit - rows.length };
    const { sql } = await readTableFiles(session, scan, [file], withSqlNames(scan.fields), window);
    // No LIMIT: DuckDB's optimizer fails on one above a condition on the position.
    rows.push(...(await select(session, scan.fields, sql, [])));
    toSkip = 0;
  }

  for await (const file of scan.files(filter.predicate, session.signal)) {
    const count = knownCount(file, filter);
    const lacking = toSkip + page.limit - rows.length - sumOf(batch, (each) => knownCount(each, filter) ?? 0);
    if (batch.length === 0 && count !== undefined && count <= toSkip) toSkip -= count;
    else if (batch.length === 0 && count !== undefined && (toSkip > 0 || count >= lacking))
      await readWindow(file);
    else if (batch.push(file) === batchSize || (count ?? 0) >= lacking) await readBatch();
    if (rows.length >= page.limit) return rows;
  }
  if (batch.length > 0) await readBatch();
  return rows;
}

export async function readPage(
  scan: Scan,
  request: PageRequest & { readonly filter?: string; readonly sort?: readonly SortKey[] },
  signal: AbortSignal,
): Promise<ResultSet> {
  await using session = await openSession(signal);
  const filter = await prepareFilter(session, scan, request.filter);
  const columns = scan.fields.map(({ name, type }) => ({ name, type: typeText(type) }));
  const keys = sortSql(request.sort, scan.fields);
  if (keys.length === 0) return { columns, rows: await pageInFileOrder(session, scan, filter, request) };

  const { sql } = await matchingRows(
    session,
    scan,
    await collect(scan.files(filter.predicate, signal)),
    filter,
  );
  return { columns, rows: await select(session, scan.fields, sql, [...keys, "file", "pos"], request) };
}

export async function countRows(
  scan: Scan,
  condition: string | undefined,
  signal: AbortSignal,
): Promise<{ rows: number; filesRead: number }> {
  await using session = await openSession(signal);
  const filter = await prepareFilter(session, scan, condition);
  const files = await collect(scan.files(filter.predicate, signal));
  const { sql } = await matchingRows(
    session,
    { ...scan, fields: filter.fields ?? scan.fields },
    files.filter((file) => knownCount(file, filter) === undefined),
    filter,
  );
  const counted = await session.count(`SELECT count(*) FROM (${sql})`);
  return { rows: counted + sumOf(files, (file) => knownCount(file, filter) ?? 0), filesRead: files.length };
}
