// Pages of the rows that a planned change writes or removes. Reading one changes nothing that the plan commits.
import { groupBy, sumOf } from "../../base/collections";
import { present } from "../../base/errors";
import type { PageRequest } from "../../model/outline";
import { type Scan, type ScanFile, hasDeletes, knownRowCount } from "../../model/scan";
import type { Cell } from "../../model/value";
import { positionalNames, withSqlNames } from "../../sql/duckdb/sql-text";
import { readLiveRows } from "../read/relation";
import { readTableFiles } from "../read/unreadable";
import { readResult } from "../session/cells";
import type { Session } from "../session/session";
import type { StagedPartition } from "../write/staging";
import { type RowChanges, countsByFile } from "./row-changes";

type Cells = readonly Cell[];

/** Rows that are read a page at a time, in a stable order. */
export interface Paged<Row = Cells> {
  readonly count: number;
  read(page: PageRequest): Promise<readonly Row[]>;
}

/** Up to this offset, reading a streamed file from its start is quicker than copying all of it. */
const FURTHEST_STREAMED = 100_000;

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
  const { deleted: count, deletedPositionsSql } = changes;
  const places = pagedQuery(session, inStoredOrder(["file", "pos"], deletedPositionsSql), count);
  return { count, read: async (page) => rowsAt(session, scan, changes, await places.read(page)) };
}

/** `rows` has the new values of every updated row. */
export function updatedRows(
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

/** The live rows of whole files. To count them, it opens only the files whose metadata does not say. */
export async function rowsOfFiles(session: Session, scan: Scan, files: readonly ScanFile[]): Promise<Paged> {
  const known = files.map(knownRowCount);
  const uncounted = files.filter((_, at) => known[at] === undefined);
  const counted = new Map<ScanFile | undefined, number>();
  if (uncounted.length > 0) {
    const { sql } = await readLiveRows(session, scan, uncounted, []);
    for (const [index, count] of await countsByFile(session, sql)) counted.set(uncounted[index], count);
  }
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
    files.map((file, at) => ({
      count: known[at] ?? counted.get(file) ?? 0,
      read: (page) => read(file, page),
    })),
  );
}
