// A query that only shows some of a table's rows needs only the files that hold that many.
import { type Json, isObject } from "../../base/json";
import { LIMITS } from "../../base/limits";
import { ANY_ROW } from "../../model/predicate";
import { type Scan, type ScanFile, hasDeletes } from "../../model/scan";
import type { TableUse } from "../../sql/duckdb/table-uses";
import { childrenAt, nodesOf, textOf } from "../../sql/duckdb/tree";
import { readLiveRows } from "../read/relation";
import type { Session } from "../session/session";

/** Expressions that give one value for each row. A function may not: it could be an aggregate, or `unnest`. */
const ONE_FOR_EACH_ROW = ["STAR", "COLUMN_REF", "CONSTANT", "CAST", "TYPE"];
/** A query with any other clause may need every row. */
const PLAIN_CLAUSES = ["type", "modifiers", "cte_map", "select_list", "from_table", "aggregate_handling"];

function wholeNumberOf(expression: Json | undefined): number {
  const literal = isObject(expression) && expression.class === "CONSTANT" ? expression.literal : undefined;
  const text = isObject(literal) && literal.kind === "INTEGER" ? textOf(literal.text) : "";
  return /^\d+$/.test(text) ? Number(text) : Infinity;
}

/** How many rows of the table the query needs, if at most `taken` rows of its result are read. Infinity for all. */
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

/** The first files of the scan that together hold that many live rows, or all of its files. */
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
 * Files are read in groups, so one more file can reorder the rows of the others, and pages taken with OFFSET would
 * repeat some rows and skip others. A request for more rows than a result can hold is not a page, and is left unsorted.
 */
export function inFileOrder(sql: string, rows: number): string {
  return rows > LIMITS.resultRows.most ? sql : `SELECT * FROM (${sql}) ORDER BY file, pos LIMIT ${rows}`;
}
