// Z-order: a row's position on a curve that keeps rows together when they are close in each of several columns.
import { invalid } from "../../base/errors";
import type { RowOrder } from "../../model/file-layout";
import {
  type Field,
  type ResolvedField,
  findField,
  isNested,
  isRepeated,
  nameOf,
  typeText,
} from "../../model/schema";
import type { Session } from "../session/session";

/** The curve is a BIGINT, and each column needs at least one of its bits. */
const MAX_Z_ORDER_COLUMNS = 62;

const MAX_RANK_BITS = 10;
const SAMPLE_ROWS = 30_000;
/** Enough to end files at the edges of cells in a partition of thousands of files. */
const CELL_LEVELS = 14;

const UNORDERED_KINDS: readonly string[] = ["unknown", "variant", "geometry", "geography"];

interface Curve {
  /** The rows that were given, with one more column, `z`. */
  readonly sql: string;
  /** Expressions for the cells that `z` lies in, from the largest cell down. */
  readonly cells: readonly string[];
}

export function orderableColumn(fields: readonly Field[], path: readonly string[]): ResolvedField {
  const placed = findField(fields, path);
  const { type } = placed.field;
  if (!isRepeated(placed) && !isNested(type) && !UNORDERED_KINDS.includes(type.kind)) return placed;
  const reason = isRepeated(placed) ? "is inside a list or a map" : `is ${typeText(type)}`;
  throw invalid(
    `${nameOf(placed)} ${reason}, so rows cannot be ordered by it.`,
    "Choose a column with one plain value in each row.",
  );
}

export function zOrderOf(columns: readonly ResolvedField[]): RowOrder {
  if (columns.length > MAX_Z_ORDER_COLUMNS) {
    throw invalid(
      `A Z-order can have at most ${MAX_Z_ORDER_COLUMNS} columns.`,
      "Name the few that queries filter on most.",
    );
  }
  const sortBy = columns.map(({ field }) => ({
    fieldId: field.id,
    type: field.type,
    descending: false,
    nullsFirst: true,
  }));
  return { sortBy, isZOrder: true };
}

/**
 * Makes a table of one row, in which `b` lists the lower bound of each range of the sample, and `r` its rank. The curve
 * interleaves ranks and not values, so that each column counts the same whatever its type, spread or common prefix.
 */
async function rangesOf(session: Session, sample: string, column: number, bits: number): Promise<string> {
  const table = session.uniqueName("ranges");
  await session.run(
    `CREATE TABLE ${table} AS SELECT list(v ORDER BY rank) AS b${column}, list(rank ORDER BY rank) AS r${column} FROM (
       SELECT min(v) AS v, rank FROM (
         SELECT v, CAST(floor(${2 ** bits} * (sum(n) OVER (ORDER BY v NULLS FIRST) - n / 2) / sum(n) OVER ()) AS BIGINT) AS rank
         FROM (SELECT v${column} AS v, count(*) AS n FROM ${sample} GROUP BY 1)
       ) WHERE v IS NOT NULL GROUP BY rank
     )`,
  );
  return table;
}

/** `values` are expressions over the columns of `rows`, which is read once here for a sample. */
export async function zOrderCurve(session: Session, rows: string, values: readonly string[]): Promise<Curve> {
  const bits = Math.min(MAX_RANK_BITS, Math.floor(MAX_Z_ORDER_COLUMNS / values.length));
  const each = (sqlOf: (column: number) => string): string => values.map((_, at) => sqlOf(at)).join(", ");
  const named = values.map((sql, column) => `${sql} AS v${column}`).join(", ");
  const sample = session.uniqueName("sample");
  await session.run(
    `CREATE TABLE ${sample} AS FROM (SELECT ${named} FROM (${rows})) USING SAMPLE reservoir(${SAMPLE_ROWS} ROWS) REPEATABLE (1)`,
  );
  const ranges: string[] = [];
  for (const column of values.keys()) ranges.push(await rangesOf(session, sample, column, bits));

  // A binary search with one subquery for each step, so that the rows stream. A range join would sort them for each
  // column.
  let sql = `SELECT *, ${named}, ${each((at) => `0 AS i${at}`)} FROM (${rows}), ${ranges.join(", ")}`;
  for (let step = 2 ** bits; step >= 1; step /= 2) {
    const moved = each((at) => `i${at} + if(v${at} >= b${at}[i${at} + ${step}], ${step}, 0) AS i${at}`);
    sql = `SELECT * REPLACE (${moved}) FROM (${sql})`;
  }
  // A null is in no range, and comes first.
  sql = `SELECT * REPLACE (${each((at) => `coalesce(r${at}[i${at}], 0) AS r${at}`)}) FROM (${sql})`;

  const width = bits * values.length;
  const interleaved = Array.from({ length: width }, (_, bit) => {
    const column = values.length - 1 - (bit % values.length);
    return `(((r${column} >> ${Math.floor(bit / values.length)}) & 1) << ${bit})`;
  });
  return {
    sql: `SELECT * EXCLUDE (${each((at) => `v${at}, i${at}, b${at}, r${at}`)}), ${interleaved.join(" | ")} AS z FROM (${sql})`,
    cells: Array.from({ length: Math.min(width, CELL_LEVELS) }, (_, level) => `z >> ${width - 1 - level}`),
  };
}
