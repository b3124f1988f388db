// A query's own call of read_parquet, whose patterns and options are DuckDB's, and so cannot go by parquet-input.ts.
import { type JsonObject, isObject, printJson } from "../codec/json";
import { readParquetFooter } from "../codec/parquet-footer";
import { isCommonForm } from "../codec/parquet-restate";
import { mapConcurrently } from "../concurrency";
import { unsupported } from "../errors";
import { localStorage } from "../storage/local";
import { absoluteLocation } from "../storage/location";
import { withoutBounds } from "./parquet-input";
import type { Session } from "./session";
import { shiftedColumn } from "./shifted-times";
import { expressionsSql, parseQuery } from "./syntax";
import { childrenAt, nodesOf, textOf } from "./tree";

/** Throws for a file whose values DuckDB would get wrong. Returns whether its bounds can be believed. */
async function checkFile({ signal }: Session, location: string): Promise<boolean> {
  const footer = await readParquetFooter(localStorage, location);
  const misread =
    footer.columns.find((column) => !isCommonForm(column, new Set()))?.field.name ??
    (footer.calendar && (await shiftedColumn(localStorage, location, signal)));
  if (misread !== undefined) {
    throw unsupported(
      `${location} stores ${misread} in an old form or calendar, which read_parquet would misread.`,
      "Name the file in place of the function, as in FROM 'orders.parquet', or convert its folder to a Delta table.",
    );
  }
  return footer.leaves.every((_, leaf) => footer.hasSoundBounds(leaf));
}

/** Unless it is told otherwise, DuckDB takes a float's bounds to cover NaN. */
async function keepNaN(session: Session, call: JsonObject): Promise<void> {
  const given = childrenAt(call, "arguments");
  if (printJson(given).includes("can_have_nan")) return;
  const [model = {}] = childrenAt(await parseQuery(session, "SELECT f(can_have_nan := true)"), "select_list");
  Object.assign(call, { arguments: [...given, ...childrenAt(model, "arguments")] });
}

/** Refuses the files that would be misread, and hides bounds that would mislead. Returns whether it edited the tree. */
export async function settleParquetCalls(session: Session, root: JsonObject): Promise<boolean> {
  let isEdited = false;
  for (const node of nodesOf(root)) {
    const call = node.type === "TABLE_FUNCTION" && isObject(node.function) ? node.function : {};
    const patterns = childrenAt(call, "arguments")[0]?.expression;
    if (textOf(call.function_name).toLowerCase() !== "read_parquet" || !isObject(patterns)) continue;
    await keepNaN(session, call);
    isEdited = true;
    const [callSql = "", patternsSql = ""] = await expressionsSql(session, [call, patterns]);
    const files = await session.rows(`FROM glob(${patternsSql})`);
    const areSound = await mapConcurrently(files, session.signal, ([file]) =>
      checkFile(session, absoluteLocation(String(file))),
    );
    if (areSound.every(Boolean)) continue;

    const hidden = `SELECT ${withoutBounds("COLUMNS(*)")} AS "\\0" FROM ${callSql.slice(1, -1)}`;
    const { from_table: subquery } = await parseQuery(session, `FROM (${hidden})`);
    Reflect.deleteProperty(node, "function");
    Object.assign(node, {
      type: "SUBQUERY",
      subquery: isObject(subquery) && subquery.subquery,
      alias: textOf(node.alias) || "read_parquet",
    });
  }
  return isEdited;
}
