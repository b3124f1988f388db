// Rows held in the session, arranged by partition and sort order, ready to be cut into files.
import type { RowLayout } from "../../model/file-layout";
import type { SourceSize } from "../../model/scan";
import { type Field, type Scalar, isFloating } from "../../model/schema";
import { positionalNames } from "../../sql/duckdb/sql-text";
import type { Session } from "../session/session";
import { derivedSql, scalarFromEngine } from "../session/values";
import { zOrderCurve } from "./z-order";

export interface StagedPartition {
  readonly values: readonly (Scalar | null)[];
  readonly rowCount: number;
  readonly isZOrder?: boolean;
  /** A query for some of its rows, in order, with the columns `c0, c1, …`. */
  readonly slice: (offset: number, count: number) => string;
  /** Present if the rows were not copied into the session, and are streamed from their source. `slice` is then slow. */
  readonly streamed?: SourceSize & { readonly sql: string };
  /**
   * The offset nearest to `wanted`, from `least` to `most`, at which the sort keys change, so that no value is split
   * between two files. It is `wanted` if there is none.
   */
  readonly breakNear?: (wanted: number, least: number, most: number) => Promise<number>;
}

/** The `id` at which a key changes. An earlier key is preferred, since it is the one that prunes best. */
async function keyChange(
  session: Session,
  rows: string,
  keys: readonly string[],
  [wanted, least, most]: readonly [number, number, number],
): Promise<number> {
  for (const depth of keys.keys()) {
    const key = `row(${keys.slice(0, depth + 1).join(", ")})`;
    const [run = []] = await session.rows(
      `SELECT min(id), max(id) + 1 FROM ${rows} WHERE id >= ${least - 1} AND id <= ${most}
       AND ${key} IS NOT DISTINCT FROM (SELECT ${key} FROM ${rows} WHERE id = ${wanted})`,
    );
    const [nearest] = run
      .map(Number)
      .filter((edge) => edge >= least && edge <= most)
      .sort((left, right) => Math.abs(left - wanted) - Math.abs(right - wanted));
    if (nearest !== undefined) return nearest;
  }
  return wanted;
}

/**
 * `source` has the columns `c0, c1, …`, then `file` and `pos`, whose order breaks ties. Give `extent` if running it
 * again gives the same rows.
 */
export async function stageRows(
  session: Session,
  source: string,
  fields: readonly Field[],
  layout: RowLayout,
  extent?: SourceSize,
): Promise<StagedPartition[]> {
  const columns = positionalNames(fields.length);
  if (extent !== undefined && extent.rowCount > 0 && layout.partitionBy.length + layout.sortBy.length === 0) {
    const sql = `SELECT ${columns.join(", ")} FROM (${source})`;
    const slice = (offset: number, count: number): string => `${sql} LIMIT ${count} OFFSET ${offset}`;
    return [{ values: [], rowCount: extent.rowCount, slice, streamed: { ...extent, sql } }];
  }
  const keys: string[] = [];
  for (const derived of layout.partitionBy) {
    const sql = await derivedSql(session, fields, derived);
    // SQL takes -0 for 0, and table formats keep them apart.
    keys.push(sql, isFloating(derived.type) ? `${sql} = 0 AND signbit(${sql})` : "false");
  }
  const keyNames = positionalNames(keys.length, "k");
  const sortKeys: string[] = [];
  const order: string[] = [];
  for (const key of layout.sortBy) {
    const sql = await derivedSql(session, fields, key);
    const direction = `${key.descending ? "DESC" : "ASC"} NULLS ${key.nullsFirst ? "FIRST" : "LAST"}`;
    // Sorting by a float column itself would turn its -0 into 0. The second term puts -0 first, as Iceberg does.
    const terms = isFloating(key.type) ? [`(${sql}) + 0`, `NOT signbit(${sql}) OR ${sql} <> 0`] : [sql];
    sortKeys.push(...terms.slice(0, 1));
    order.push(...terms.map((term) => `(${term}) ${direction}`));
  }
  const curve = layout.isZOrder === true ? await zOrderCurve(session, source, sortKeys) : undefined;
  const zColumn = curve === undefined ? [] : ["z"];

  const table = session.uniqueName("staged");
  const selected = [...columns, ...keys.map((sql, index) => `(${sql}) AS k${index}`), ...zColumn].join(", ");
  await session.run(
    `CREATE TABLE ${table} AS SELECT ${selected} FROM (${curve?.sql ?? source})
     ORDER BY ${[...keyNames, ...zColumn, ...order, "file", "pos"].join(", ")}`,
  );

  const groups = await session.rows(
    `SELECT ${["min(rowid)", "count(*)", ...keyNames].join(", ")} FROM ${table} GROUP BY ALL HAVING count(*) > 0 ORDER BY 1`,
  );
  return groups.map(([first, count, ...found]) => ({
    values: layout.partitionBy.map((_, index) => {
      const value = scalarFromEngine(found[index * 2] ?? null);
      return value !== 0 ? value : found[index * 2 + 1] === true ? -0 : 0;
    }),
    rowCount: Number(count),
    slice(offset, length) {
      const start = Number(first) + offset;
      const end = Math.min(start + length, Number(first) + Number(count));
      return `SELECT ${columns.join(", ")} FROM ${table} WHERE rowid >= ${start} AND rowid < ${end}`;
    },
    isZOrder: curve !== undefined,
    async breakNear(wanted, least, most) {
      const start = Number(first);
      const ids = [start + wanted, start + least, start + most] as const;
      const own = `(SELECT rowid AS id, * FROM ${table} WHERE rowid < ${start + Number(count)})`;
      return (await keyChange(session, own, [...(curve?.cells ?? []), ...sortKeys], ids)) - start;
    },
  }));
}
