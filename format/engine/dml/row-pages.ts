// Pages of the rows that a planned change writes or removes. Reading one changes nothing that the plan commits.
import { groupBy, sumOf } from "../../base/collections";
import { present } from "../../base/errors";
import type { PageRequest } from "../../model/outline";
import { type Scan, type ScanFile, hasDeletes } from "../../model/scan";
import type { Cell } from "../../model/value";
import { positionalNames, unionOf, withSqlNames } from "../../sql/duckdb/sql-text";
import type { FileContext } from "../read/files";
import { readLiveRows } from "../read/relation";
import { type PairCounts, countPairs, keyIdentity, pairedRows } from "../read/row-diff";
import { readTableFiles } from "../read/unreadable";
import { readResult } from "../session/cells";
import type { Session } from "../session/session";
import type { StagedPartition } from "../write/staging";
import type { RowChanges, TouchedFile } from "./row-changes";

type Cells = readonly Cell[];

/** Rows that are read a page at a time, in a stable order. */
export interface Paged<Row = Cells> {
  readonly count: number;
  read(page: PageRequest): Promise<readonly Row[]>;
}

export interface PagedChanges {
  readonly updated?: Paged<Record<"before" | "after", Cells>>;
  readonly deleted?: Paged;
  readonly inserted?: Paged;
}

/** Up to this offset, reading a streamed file from its start is quicker than copying all of it. */
const FURTHEST_STREAMED = 100_000;

export function mapped<From, To>(rows: Paged<From> | undefined, convert: (row: From) => To): Paged<To> {
  return { count: rows?.count ?? 0, read: async (page) => (await rows?.read(page))?.map(convert) ?? [] };
}

export function concatenated<Row>(parts: readonly Paged<Row>[]): Paged<Row> {
  return {
    count: sumOf(parts, ({ count }) => count),
    async read({ offset, limit }) {
      const pages: (readonly Row[])[] = [];
      let start = 0;
      for (const part of parts) {
        const [from, to] = [Math.max(offset - start, 0), Math.min(offset + limit - start, part.count)];
        if (from < to) pages.push(await part.read({ offset: from, limit: to - from }));
        start += part.count;
      }
      return pages.flat();
    },
  };
}

async function cellsOf(session: Session, sql: string): Promise<readonly Cells[]> {
  return (await readResult(await session.stream(sql))).rows;
}

/** A page after the first copies the rows into the session, once, so that it and the next are found by `rowid`. */
function pagedQuery(session: Session, sql: string, count: number): Paged {
  let copy: string | undefined;
  return {
    count,
    async read({ offset, limit }) {
      if (copy === undefined) {
        if (offset === 0) return cellsOf(session, `${sql} LIMIT ${limit}`);
        const table = session.uniqueName("paged");
        await session.run(`CREATE TABLE ${table} AS ${sql}`);
        copy = table;
      }
      return cellsOf(session, `FROM ${copy} WHERE rowid >= ${offset} AND rowid < ${offset + limit}`);
    },
  };
}

function inStoredOrder(columns: readonly string[], rows: string): string {
  return `SELECT ${columns.join(", ")} FROM (${rows}) ORDER BY file, pos`;
}

/** `rows` has the columns `c0, c1, …`, then `file` and `pos`. */
export function queriedRows(session: Session, width: number, rows: string, count: number): Paged {
  return pagedQuery(session, inStoredOrder(positionalNames(width), rows), count);
}

export function stagedRows(session: Session, partitions: readonly StagedPartition[]): Paged {
  return concatenated(
    partitions.map(({ rowCount: count, slice, streamed }): Paged => {
      const copied = streamed && pagedQuery(session, streamed.sql, count);
      return {
        count,
        read: (page) =>
          copied !== undefined && page.offset > FURTHEST_STREAMED
            ? copied.read(page)
            : cellsOf(session, slice(page.offset, page.limit)),
      };
    }),
  );
}

/** Reads only the row groups from the first position to the last. Each of `places` starts with a `file` and a `pos`. */
async function rowsAt(
  session: Session,
  scan: Scan,
  { searched }: RowChanges,
  places: readonly Cells[],
): Promise<Cells[]> {
  const pages: (readonly Cells[])[] = [];
  for (const [index, inFile] of groupBy(places, ([file]) => Number(file))) {
    const positions = inFile.map(([, pos]) => Number(pos));
    const window = { from: present(positions[0], "a row"), to: present(positions.at(-1), "a row") + 1 };
    const file = present(searched[index], "a file");
    const { sql } = await readTableFiles(session, scan, [file], withSqlNames(scan.fields), window);
    const chosen = `FROM (${sql}) WHERE pos IN (${positions.join(", ")})`;
    pages.push(await cellsOf(session, inStoredOrder(positionalNames(scan.fields.length), chosen)));
  }
  return pages.flat();
}

export function deletedRows(session: Session, scan: Scan, changes: RowChanges): Paged {
  const { deleted: count, updated, touched, deletedPositionsSql } = changes;
  if (updated === 0 && touched.every(({ keptCount }) => keptCount === 0))
    return rowsOfFiles(session, scan, touched);
  const places = pagedQuery(session, inStoredOrder(["file", "pos"], deletedPositionsSql), count);
  return { count, read: async (page) => rowsAt(session, scan, changes, await places.read(page)) };
}

/** `rows` has the new values of every updated row. */
function updatedRows(
  session: Session,
  scan: Scan,
  changes: RowChanges,
  rows: string,
): Paged<Record<"before" | "after", Cells>> {
  const columns = ["file", "pos", ...positionalNames(scan.fields.length)];
  const placed = pagedQuery(session, inStoredOrder(columns, rows), changes.updated);
  return {
    count: placed.count,
    async read(page) {
      const after = await placed.read(page);
      const before = await rowsAt(session, scan, changes, after);
      return after.map((row, at) => ({ before: present(before[at], "an updated row"), after: row.slice(2) }));
    },
  };
}

export function rowsOfChanges(session: Session, scan: Scan, changes: RowChanges): PagedChanges {
  const [updates, inserts] = ["update", "insert"].map((kind) =>
    unionOf(changes.written.flatMap(({ action, sql }) => (action === kind ? [sql] : []))),
  );
  return {
    updated: updates === undefined ? undefined : updatedRows(session, scan, changes, updates),
    deleted: deletedRows(session, scan, changes),
    inserted:
      inserts === undefined ? undefined : queriedRows(session, scan.fields.length, inserts, changes.inserted),
  };
}

/** The live rows of whole files, as `countLiveRows` gives them. A page opens only the files that it is in. */
export function rowsOfFiles(
  session: Session,
  scan: FileContext & Pick<Scan, "fields">,
  files: readonly TouchedFile[],
): Paged {
  const [fields, columns] = [withSqlNames(scan.fields), positionalNames(scan.fields.length)];
  async function read(file: ScanFile, { offset, limit }: PageRequest): Promise<readonly Cells[]> {
    if (hasDeletes(file)) {
      const { sql } = await readLiveRows(session, scan, [file], fields);
      return cellsOf(session, `${inStoredOrder(columns, sql)} LIMIT ${limit} OFFSET ${offset}`);
    }
    const { sql } = await readTableFiles(session, scan, [file], fields, { from: offset, to: offset + limit });
    return cellsOf(session, inStoredOrder(columns, sql));
  }
  return concatenated(
    files.map(({ file, removedCount: count }) => ({ count, read: (page) => read(file, page) })),
  );
}

/** `pairs` is a query from `pairedRows`. It is run once, into a table. */
export async function rowsOfPairs(session: Session, width: number, pairs: string): Promise<PagedChanges> {
  const table = session.uniqueName("pairs");
  await session.run(`CREATE TABLE ${table} AS ${pairs}`);
  const counts = await countPairs(session, `FROM ${table}`);
  const [before, after] = [positionalNames(width, "b"), positionalNames(width)];
  const rowsOf = (change: keyof PairCounts, columns: readonly string[]): Paged =>
    pagedQuery(session, inStoredOrder(columns, `FROM ${table} WHERE change = '${change}'`), counts[change]);
  return {
    updated: mapped(rowsOf("updated", [...before, ...after]), (cells) => ({
      before: cells.slice(0, width),
      after: cells.slice(width),
    })),
    deleted: rowsOf("deleted", before),
    inserted: rowsOf("inserted", after),
  };
}

/** Pairs new `rows`, whose keys are distinct, with the live rows of `files` that have the same keys. */
export async function rowsReplacedByKey(
  session: Session,
  scan: Scan,
  files: readonly ScanFile[],
  rows: string,
  keyIds: readonly number[],
): Promise<PagedChanges> {
  const { fields } = scan;
  const { sql: live } = await readLiveRows(session, scan, files, withSqlNames(fields));
  const key = keyIdentity(fields, keyIds);
  const signed = (sign: number, from: string): string =>
    `SELECT ${positionalNames(fields.length).join(", ")}, ${sign} AS sign, file, pos FROM (${from})`;
  const changed = `${signed(-1, live)} WHERE ${key} IN (SELECT ${key} FROM (${rows})) UNION ALL ${signed(1, rows)}`;
  return rowsOfPairs(session, fields.length, pairedRows(session, fields, changed, keyIds));
}
