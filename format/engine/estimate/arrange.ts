// The sample's rows in the order in which a rewrite would write them.
import type { DerivedValue } from "../../model/file-layout";
import type { ProposedLayout } from "../../model/layout-proposal";
import { positionalNames } from "../../sql/duckdb/sql-text";
import type { Session } from "../session/session";
import { derivedSql } from "../session/values";
import { zOrderCurve } from "../write/z-order";

export interface ArrangedSample {
  /** In order of `rowid`. It has the sample's columns, and the partition keys as `k0, k1, …`. */
  readonly table: string;
  /** For each sampled row, and for the end, the estimated number of the table's rows before it. */
  readonly starts: readonly number[];
  /** For each row, the first key in which it differs from the row before. 0 is the partition, and Infinity none. */
  readonly changes: readonly number[];
  readonly isSorted: boolean;
  readonly isZOrder: boolean;
}

export async function arrangeSample(
  session: Session,
  sample: string,
  { layout, fields, ranksByPartition }: ProposedLayout,
): Promise<ArrangedSample> {
  const derived: string[] = [];
  async function derive(prefix: string, keys: readonly DerivedValue[]): Promise<string[]> {
    for (const [index, key] of keys.entries())
      derived.push(`${await derivedSql(session, fields, key)} AS ${prefix}${index}`);
    return positionalNames(keys.length, prefix);
  }
  const [partitionKeys, sortKeys] = [await derive("k", layout.partitionBy), await derive("s", layout.sortBy)];
  let rows = `SELECT ${["*", ...derived].join(", ")} FROM ${sample}`;

  let cells: readonly string[] = [];
  if (layout.isZOrder === true) {
    // The curve knows nothing of weights or partitions, so each value is first replaced by its weighted rank.
    const among =
      ranksByPartition && partitionKeys.length > 0 ? `PARTITION BY ${partitionKeys.join(", ")}` : "";
    const ranks = sortKeys.map(
      (key) =>
        `CASE WHEN ${key} IS NOT NULL THEN sum(weight) OVER (${among} ORDER BY ${key} NULLS FIRST) / sum(weight) OVER (${among}) END AS rank_${key}`,
    );
    const ranked = session.uniqueName("ranked");
    await session.run(
      `CREATE TABLE ${ranked} AS SELECT *, ${ranks.join(", ")} FROM (${rows}) ORDER BY file, pos`,
    );
    const rankNames = sortKeys.map((key) => `rank_${key}`);
    ({ sql: rows, cells } = await zOrderCurve(session, `FROM ${ranked}`, rankNames));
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
