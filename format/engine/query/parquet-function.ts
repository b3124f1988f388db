// Checks a query's own calls of read_parquet. Their patterns and options are DuckDB's, so parquet-input.ts cannot be
// used.
import { mapConcurrently } from "../../base/concurrency";
import { unsupported } from "../../base/errors";
import { type JsonObject, isObject, printJson } from "../../base/json";
import { type ParquetFooter, readParquetFooter } from "../../codec/parquet/footer";
import { isCommonForm } from "../../codec/parquet/rewrite-footer";
import { quoteText } from "../../sql/duckdb/sql-text";
import { mentionedNames, useOf } from "../../sql/duckdb/table-uses";
import { argumentsOf, childrenAt, nodesOf, textOf } from "../../sql/duckdb/tree";
import { localStorage } from "../../storage/local/local";
import { absoluteLocation } from "../../storage/location";
import { findLegacyCalendarColumn } from "../read/legacy-values";
import { floatsAnsweredByFooter, hasMisleadingStatistics, withoutBounds } from "../read/parquet-input";
import type { Session } from "../session/session";
import { expressionsSql, parseQuery, hideFromStars } from "../session/syntax";

/** Columns that read_parquet adds to the file's own, and that `*` leaves out. */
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
    (footer.calendar && (await findLegacyCalendarColumn(localStorage, location, signal)));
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
  const [template = {}] = childrenAt(
    await parseQuery(session, "SELECT f(can_have_nan := true)"),
    "select_list",
  );
  Object.assign(call, { arguments: [...given, ...childrenAt(template, "arguments")] });
}

/** Replaces a FROM item with a subquery that has the same columns, but hides their statistics from DuckDB. */
async function hideBounds(session: Session, root: JsonObject, item: JsonObject, from: string): Promise<void> {
  const { names } = await session.stream(`FROM ${from} LIMIT 0`);
  const mentioned = mentionedNames(root);
  const virtual = VIRTUAL_COLUMNS.filter(
    (name) => mentioned.has(name) && !names.some((own) => own.toLowerCase() === name),
  );
  const columns = [`${withoutBounds("COLUMNS(*)")} AS "\\0"`, ...virtual];
  const { from_table: template } = await parseQuery(
    session,
    `FROM (SELECT ${columns.join(", ")} FROM ${from})`,
  );
  Reflect.deleteProperty(item, "function");
  Object.assign(item, {
    type: "SUBQUERY",
    subquery: isObject(template) && template.subquery,
    alias: textOf(item.alias) || "read_parquet",
  });
  const select = nodesOf(root).findLast((node) => nodesOf(node.from_table).includes(item));
  await hideFromStars(session, useOf(item, select), virtual);
}

/** Refuses the files that would be misread, and hides bounds that would mislead. Returns whether it edited the tree. */
export async function adaptParquetCalls(session: Session, root: JsonObject): Promise<boolean> {
  const nodes = nodesOf(root);
  const hasExtremes = nodes.some((node) => /^(min|max)$/i.test(textOf(node.function_name)));
  let isEdited = false;
  for (const node of nodes) {
    const call = node.type === "TABLE_FUNCTION" && isObject(node.function) ? node.function : {};
    const patterns = argumentsOf(call)[0];
    if (textOf(call.function_name).toLowerCase() !== "read_parquet" || !isObject(patterns)) continue;
    await keepNaN(session, call);
    isEdited = true;
    const [callSql = "", patternsSql = ""] = await expressionsSql(session, [call, patterns]);
    const files = await filesMatching(session, patternsSql);
    const footers = await mapConcurrently(files, session.signal, (file) =>
      checkedFooter(session, absoluteLocation(file)),
    );
    // A filter on Hive partitions may prune all the files but one, whose min() and max() then come from its footer.
    const misleads = (footer: ParquetFooter): boolean =>
      footer.leaves.some((_, leaf) => hasMisleadingStatistics(footer, leaf)) ||
      (hasExtremes && floatsAnsweredByFooter(footer).length > 0);
    if (!footers.some(misleads)) continue;
    const ordinality = node.with_ordinality === "WITH_ORDINALITY" ? " WITH ORDINALITY" : "";
    await hideBounds(session, root, node, callSql.slice(1, -1) + ordinality);
  }
  return isEdited;
}
