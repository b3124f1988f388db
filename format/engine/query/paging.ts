// Rows for the grid: a page at a time, in a stable order, opening as few files as it can.
import { collect, sumOf } from "../../base/collections";
import type { PageRequest } from "../../model/outline";
import type { ResultSet } from "../../model/result";
import { type Scan, type ScanFile, hasDeletes } from "../../model/scan";
import { type Field, typeText } from "../../model/schema";
import type { Cell } from "../../model/value";
import type { SqlSettings } from "../../model/work";
import { type SortKey, sortSql } from "../../sql/duckdb/sort";
import { positionalNames, withSqlNames } from "../../sql/duckdb/sql-text";
import { readTableFiles } from "../read/unreadable";
import { readResult } from "../session/cells";
import { type Session, openSession } from "../session/session";
import { type Filter, matchingRows, prepareFilter } from "./filter";

const LARGEST_BATCH = 256;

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
  request: PageRequest & SqlSettings & { readonly filter?: string; readonly sort?: readonly SortKey[] },
  signal: AbortSignal,
): Promise<ResultSet> {
  await using session = await openSession(signal, request);
  const filter = await prepareFilter(session, scan, request.filter);
  const columns = scan.fields.map(({ name, type }) => ({ name, type: typeText(type) }));
  const keys = sortSql(request.sort, scan.fields);
  if (keys.length === 0) return { columns, rows: await pageInFileOrder(session, scan, filter, request) };

  const files = await collect(scan.files(filter.predicate, signal));
  const { sql } = await matchingRows(session, scan, files, filter);
  return { columns, rows: await select(session, scan.fields, sql, [...keys, "file", "pos"], request) };
}

export async function countRows(
  scan: Scan,
  condition: string | undefined,
  signal: AbortSignal,
  settings?: SqlSettings,
): Promise<{ rows: number; filesRead: number }> {
  await using session = await openSession(signal, settings);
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
