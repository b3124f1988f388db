// The sample's rows in the order in which a rewrite would write them.
import { present } from "../../base/errors";
import type { Derived } from "../../model/file-layout";
import type { ProposedLayout } from "../../model/layout-proposal";
import { fieldSql, positionalNames } from "../../sql/duckdb/sql-text";
import type { Session } from "../session/session";
import { defineFunction } from "../session/values";
import { alongCurve } from "../write/z-order";

export interface Arranged {
  /** In order of `rowid`. It has the sample's columns, and the partition keys as `k0, k1, …`. */
  readonly table: string;
  /** For each row, and for the end, how many of the table's rows come before it. */
  readonly starts: readonly number[];
  /** For each row, the first key in which it differs from the row before. 0 is the partition, and Infinity none. */
  readonly changes: readonly number[];
  readonly isSorted: boolean;
  readonly isZOrder: boolean;
}

export async function arrange(
  session: Session,
  sample: string,
  { layout, fields, ranksByPartition }: ProposedLayout,
): Promise<Arranged> {
  const derived: string[] = [];
  async function derive(prefix: string, keys: readonly Derived[]): Promise<string[]> {
    for (const [index, { fieldId, type, compute }] of keys.entries()) {
      const source = present(fieldSql(fields, fieldId), `field ${fieldId}`);
      const sql =
        compute === undefined ? source : `${await defineFunction(session, type, compute)}(${source})`;
      derived.push(`${sql} AS ${prefix}${index}`);
    }
    return positionalNames(keys.length, prefix);
  }
  const [partitionKeys, sortKeys] = [await derive("k", layout.partitionBy), await derive("s", layout.sortBy)];
  let rows = `SELECT ${["*", ...derived].join(", ")} FROM ${sample}`;

  let cells: readonly string[] = [];
  if (layout.isZOrder === true) {
    // The curve ranks what it is given, so each value is first replaced by its place among the rows it is ranked with.
    const among =
      ranksByPartition && partitionKeys.length > 0 ? `PARTITION BY ${partitionKeys.join(", ")}` : "";
    const places = sortKeys.map(
      (key) =>
        `CASE WHEN ${key} IS NOT NULL THEN sum(weight) OVER (${among} ORDER BY ${key} NULLS FIRST) / sum(weight) OVER (${among}) END AS place_${key}`,
    );
    const placed = session.uniqueName("placed");
    await session.run(
      `CREATE TABLE ${placed} AS SELECT *, ${places.join(", ")} FROM (${rows}) ORDER BY file, pos`,
    );
    ({ sql: rows, cells } = await alongCurve(
      session,
      `FROM ${placed}`,
      sortKeys.map((key) => `place_${key}`),
    ));
  }

  const order = layout.sortBy.map(
    ({ descending, nullsFirst }, index) =>
      `s${index} ${descending ? "DESC" : "ASC"} NULLS ${nullsFirst ? "FIRST" : "LAST"}`,
  );
  const table = session.uniqueName("arranged");
  await session.run(
    `CREATE TABLE ${table} AS FROM (${rows})
     ORDER BY ${[...partitionKeys, ...(cells.length > 0 ? ["z"] : []), ...order, "file", "pos"].join(", ")}`,
  );

  const differs = (key: string): string => `(${key}) IS DISTINCT FROM lag(${key}) OVER (ORDER BY rowid)`;
  const levels = [
    ["rowid = 0", ...partitionKeys.map(differs)].join(" OR "),
    ...[...cells, ...sortKeys].map(differs),
  ];
  const starts = [0];
  const changes: number[] = [];
  for (const [weight, change] of await session.rows(
    `SELECT weight, CASE ${levels.map((level, depth) => `WHEN ${level} THEN ${depth}`).join(" ")} END FROM ${table} ORDER BY rowid`,
  )) {
    starts.push((starts.at(-1) ?? 0) + Number(weight));
    changes.push(change === null ? Infinity : Number(change));
  }
  return { table, starts, changes, isSorted: sortKeys.length > 0, isZOrder: layout.isZOrder === true };
}
