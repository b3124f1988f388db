// Rows held in the session, arranged by partition and sort order, ready to be cut into files.
import { present } from "../errors";
import { type DataType, type Field, isFloating } from "../schema";
import type { Scalar } from "../value";
import type { Session } from "./session";
import { fieldSql, positionalNames } from "./sql-text";
import { defineFunction, scalarFromEngine } from "./values";

/** A value that is worked out from one field of each row. */
export interface Derived {
  readonly fieldId: number;
  readonly type: DataType;
  /** Absent for the field's own value. */
  readonly compute?: (value: Scalar) => Scalar | null;
}

export interface Layout {
  readonly partitionBy: readonly Derived[];
  readonly sortBy: readonly (Derived & { readonly descending: boolean; readonly nullsFirst: boolean })[];
}

export interface StagedPartition {
  readonly values: readonly (Scalar | null)[];
  readonly rowCount: number;
  /** A query for some of its rows, in order, with the columns `c0, c1, …`. */
  readonly slice: (offset: number, count: number) => string;
}

async function derivedSql(
  session: Session,
  fields: readonly Field[],
  { fieldId, type, compute }: Derived,
): Promise<string> {
  const source = present(fieldSql(fields, fieldId), `field ${fieldId}`);
  return compute === undefined ? source : `${await defineFunction(session, type, compute)}(${source})`;
}

/** `source` has the columns `c0, c1, …`, then `file` and `pos`, whose order breaks ties. */
export async function stageRows(
  session: Session,
  source: string,
  fields: readonly Field[],
  layout: Layout,
): Promise<StagedPartition[]> {
  const keys: string[] = [];
  for (const derived of layout.partitionBy) {
    const sql = await derivedSql(session, fields, derived);
    // SQL takes -0 for 0, and table formats keep them apart.
    keys.push(sql, isFloating(derived.type) ? `${sql} = 0 AND signbit(${sql})` : "false");
  }
  const keyNames = positionalNames(keys.length, "k");
  const order = [...keyNames];
  for (const key of layout.sortBy) {
    const sql = await derivedSql(session, fields, key);
    // Sorting by a float column itself would turn its -0 into 0.
    const sortable = isFloating(key.type) ? `(${sql}) + 0` : sql;
    order.push(`${sortable} ${key.descending ? "DESC" : "ASC"} NULLS ${key.nullsFirst ? "FIRST" : "LAST"}`);
  }

  const table = session.uniqueName("staged");
  const columns = positionalNames(fields.length);
  const selected = [...columns, ...keys.map((sql, index) => `(${sql}) AS k${index}`)].join(", ");
  await session.run(
    `CREATE TABLE ${table} AS SELECT ${selected} FROM (${source}) ORDER BY ${[...order, "file", "pos"].join(", ")}`,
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
  }));
}
