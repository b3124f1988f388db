// A query's own call of read_parquet, whose patterns and options are DuckDB's, and so cannot go by parquet-input.ts.
import { type JsonObject, isObject, printJson } from "../../base/json";
import { type ParquetFooter, readParquetFooter } from "../../codec/parquet/footer";
import { isCommonForm } from "../../codec/parquet/rewrite-footer";
import { mapConcurrently } from "../../base/concurrency";
import { unsupported } from "../../base/errors";
import { localStorage } from "../../storage/local/local";
import { absoluteLocation } from "../../storage/location";
import { hideFromStars } from "./hidden-columns";
import { floatsAnsweredByFooter, isMisleading, withoutBounds } from "../read/parquet-input";
import type { Session } from "../session/session";
import { shiftedColumn } from "../read/legacy-values";
import { quoteText } from "../../sql/duckdb/sql-text";
import { expressionsSql, parseQuery } from "../session/syntax";
import { mentionedNames, useOf } from "../../sql/duckdb/table-uses";
import { childrenAt, nodesOf, textOf } from "../../sql/duckdb/tree";

/** Those that the function has besides the file's own, and that no star gives. */
const VIRTUAL_COLUMNS = ["filename", "file_index", "file_row_number"];

/** As in read_parquet, a pattern that matches no file may be a folder of them. */
async function filesMatching(session: Session, patternsSql: string): Promise<string[]> {
  const glob = async (pattern: string): Promise<string[]> =>
    (await session.rows(`FROM glob(${quoteText(pattern)})`)).map(([file]) => String(file));
  const files: string[][] = [];
  for (const [pattern] of await session.rows(`SELECT unnest([${patternsSql}], recursive := true)`)) {
    const matches = await glob(String(pattern));
    files.push(matches.length > 0 ? matches : await glob(`${String(pattern)}/**/*.parquet`));
  }
  return files.flat();
}

/** Throws for a file whose values DuckDB would get wrong. */
async function checkedFooter({ signal }: Session, location: string): Promise<ParquetFooter> {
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
  return footer;
}

/** Unless it is told otherwise, DuckDB takes a float's bounds to cover NaN. */
async function keepNaN(session: Session, call: JsonObject): Promise<void> {
  const given = childrenAt(call, "arguments");
  if (printJson(given).includes("can_have_nan")) return;
  const [model = {}] = childrenAt(await parseQuery(session, "SELECT f(can_have_nan := true)"), "select_list");
  Object.assign(call, { arguments: [...given, ...childrenAt(model, "arguments")] });
}

/** Turns the item of a FROM clause into a subquery with the same columns, of which DuckDB knows no bounds. */
async function hideBounds(session: Session, root: JsonObject, item: JsonObject, from: string): Promise<void> {
  const { names } = await session.stream(`FROM ${from} LIMIT 0`);
  const mentioned = mentionedNames(root);
  const virtual = VIRTUAL_COLUMNS.filter(
    (name) => mentioned.has(name) && !names.some((own) => own.toLowerCase() === name),
  );
  const columns = [`${withoutBounds("COLUMNS(*)")} AS "\\0"`, ...virtual];
  const { from_table: model } = await parseQuery(session, `FROM (SELECT ${columns.join(", ")} FROM ${from})`);
  Reflect.deleteProperty(item, "function");
  Object.assign(item, {
    type: "SUBQUERY",
    subquery: isObject(model) && model.subquery,
    alias: textOf(item.alias) || "read_parquet",
  });
  const select = nodesOf(root).findLast((node) => nodesOf(node.from_table).includes(item));
  await hideFromStars(session, useOf(item, select), virtual);
}

/** Refuses the files that would be misread, and hides bounds that would mislead. Returns whether it edited the tree. */
export async function settleParquetCalls(session: Session, root: JsonObject): Promise<boolean> {
  const nodes = nodesOf(root);
  const hasExtremes = nodes.some((node) => /^(min|max)$/i.test(textOf(node.function_name)));
  let isEdited = false;
  for (const node of nodes) {
    const call = node.type === "TABLE_FUNCTION" && isObject(node.function) ? node.function : {};
    const patterns = childrenAt(call, "arguments")[0]?.expression;
    if (textOf(call.function_name).toLowerCase() !== "read_parquet" || !isObject(patterns)) continue;
    await keepNaN(session, call);
    isEdited = true;
    const [callSql = "", patternsSql = ""] = await expressionsSql(session, [call, patterns]);
    const files = await filesMatching(session, patternsSql);
    const footers = await mapConcurrently(files, session.signal, (file) =>
      checkedFooter(session, absoluteLocation(file)),
    );
    // A filter on folders' names may leave any one of the files to be read alone.
    const misleads = (footer: ParquetFooter): boolean =>
      footer.leaves.some((_, leaf) => isMisleading(footer, leaf)) ||
      (hasExtremes && floatsAnsweredByFooter(footer).length > 0);
    if (!footers.some(misleads)) continue;
    const ordinality = node.with_ordinality === "WITH_ORDINALITY" ? " WITH ORDINALITY" : "";
    await hideBounds(session, root, node, callSql.slice(1, -1) + ordinality);
  }
  return isEdited;
}
