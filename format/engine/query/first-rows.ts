// A query that only shows some of a table's rows needs only the files that hold that many.
import { type Json, isObject } from "../../base/json";
import { ANY_ROW } from "../../model/predicate";
import { LIMITS } from "../../base/limits";
import { type Scan, type ScanFile, hasDeletes } from "../../model/scan";
import { readLiveRows } from "../read/relation";
import type { Session } from "../session/session";
import type { TableUse } from "../../sql/duckdb/table-uses";
import { childrenAt, nodesOf, textOf } from "../../sql/duckdb/tree";

/** A function may be an aggregate, or give no row, as `unnest` does. */
const ONE_FOR_EACH_ROW = ["STAR", "COLUMN_REF", "CONSTANT", "CAST", "TYPE"];
/** A query with any other clause may need every row. */
const PLAIN_CLAUSES = ["type", "modifiers", "cte_map", "select_list", "from_table", "aggregate_handling"];

function wholeNumberOf(expression: Json | undefined): number {
  const literal = isObject(expression) && expression.class === "CONSTANT" ? expression.literal : undefined;
  const text = isObject(literal) && literal.kind === "INTEGER" ? textOf(literal.text) : "";
  return /^\d+$/.test(text) ? Number(text) : Infinity;
}

/** How many of the table's rows are enough, if no more than `taken` are taken from the query that it stands in. */
export function rowsNeeded({ node, select }: TableUse, taken: number): number {
  if (select?.from_table !== node || node.sample || select.aggregate_handling !== "STANDARD_HANDLING")
    return Infinity;
  const isPlain =
    Object.entries(select).every(
      ([clause, value]) => PLAIN_CLAUSES.includes(clause) || (Array.isArray(value) && value.length === 0),
    ) &&
    nodesOf(select.select_list).every(
      (each) => each.class === undefined || ONE_FOR_EACH_ROW.includes(textOf(each.class)),
    );
  const [modifier, another] = childrenAt(select, "modifiers");
  if (!isPlain || another !== undefined) return Infinity;
  if (modifier === undefined) return taken;
  if (modifier.type !== "LIMIT_MODIFIER" || modifier.limit_type !== "ROW_COUNT") return Infinity;
  const skipped = modifier.offset === undefined ? 0 : wholeNumberOf(modifier.offset);
  return skipped + Math.min(taken, wholeNumberOf(modifier.limit));
}

/** The first files, which hold at least that many live rows unless they are all that there are. */
export async function firstFiles(session: Session, scan: Scan, rows: number): Promise<ScanFile[]> {
  const files: ScanFile[] = [];
  let uncounted: ScanFile[] = [];
  let found = 0;
  for await (const file of scan.files(ANY_ROW, session.signal)) {
    files.push(file);
    if (file.recordCount === undefined || hasDeletes(file)) uncounted.push(file);
    else found += file.recordCount;
    // Each count takes a query, so the batches double.
    if (found < rows && uncounted.length * 2 > files.length) {
      const { sql } = await readLiveRows(session, scan, uncounted, []);
      found += await session.count(`SELECT count(*) FROM (${sql})`);
      uncounted = [];
    }
    if (found >= rows) break;
  }
  return files;
}

/**
 * Files are read in groups, so one more file can move the rows of the others, and pages taken with OFFSET would
 * repeat some rows and skip others. More rows than a result can hold are no page, and are not worth sorting.
 */
export function inFileOrder(sql: string, rows: number): string {
  return rows > LIMITS.resultRows.most ? sql : `SELECT * FROM (${sql}) ORDER BY file, pos LIMIT ${rows}`;
}
