// Queries over a table: its versions and inspection tables become views, pruned by the query's own filters.
import { collect, groupBy } from "../collections";
import { invalid, notFound } from "../errors";
import { type Predicate, anyOf } from "../expression/predicate";
import type { ResultSet } from "../plan";
import type { Field } from "../schema";
import { TABLE_NAME, type TableView, toEngineSql } from "../sql/dialect";
import type { Table } from "../table";
import { readResult } from "./cells";
import { predicateOf } from "./pushdown";
import { readLiveRows } from "./relation";
import { type Session, openSession } from "./session";
import { isFileName, sourceFileSql } from "./source-files";
import { quoteName, withSqlNames } from "./sql-text";
import { type TableUse, nodesOf, parseQuery, tableUses, textOf } from "./syntax";
import { loadRows } from "./values";

/** A select list that gives the positional columns their names. */
export function namedColumns(fields: readonly Field[]): string {
  return fields.map(({ name }, index) => `c${index} AS ${quoteName(name)}`).join(", ");
}

async function versionSql(
  session: Session,
  table: Table,
  { at, changesFrom }: TableView,
  uses: readonly TableUse[],
): Promise<string> {
  const state = await (changesFrom === undefined
    ? table.stateAt(at, session.signal)
    : table.changes(changesFrom, at, session.signal));
  const fields = withSqlNames(state.fields);
  const filters: Predicate[] = [];
  for (const use of uses) filters.push(await predicateOf(session, fields, use));
  const files = await collect(state.files(anyOf(filters), session.signal));
  return `SELECT ${namedColumns(fields)} FROM (${(await readLiveRows(session, state, files, fields)).sql})`;
}

async function inspectionSql(session: Session, table: Table, name: string): Promise<string> {
  const inspection = await table.inspect(name.toLowerCase(), session.signal);
  const fields = withSqlNames(inspection.fields);
  return `SELECT ${namedColumns(fields)} FROM ${await loadRows(session, fields, inspection.rows)}`;
}

/**
 * Checks a query, defines what it reads, and returns it in DuckDB's SQL. It opens a transaction, so that the
 * query sees the same `now()` as its pruning did.
 */
export async function prepareQuery(
  session: Session,
  table: Table | undefined,
  query: string,
): Promise<{ sql: string; readsTable: boolean }> {
  const { sql, versions } = toEngineSql(query);
  const root = await parseQuery(session, sql);
  const defined = new Set(
    nodesOf(root).flatMap(({ key, value }) => (value === undefined ? [] : [textOf(key).toLowerCase()])),
  );
  await session.run("BEGIN");
  let readsTable = false;

  for (const uses of groupBy(tableUses(root), ({ path }) => JSON.stringify(path).toLowerCase()).values()) {
    const path = uses[0]?.path ?? [];
    const [first = "", second = ""] = path;
    const isTable = table !== undefined && first.toLowerCase() === TABLE_NAME;
    const ref = /^(?:branch|tag)_(.+)$/is.exec(second)?.[1];
    if (ref !== undefined && uses.some((use) => use.path[1]?.slice(-ref.length) !== ref)) {
      throw invalid(
        `SQL cannot tell ${path.join(".")} from a name that differs only in case.`,
        "Use t VERSION AS OF 'name' for each.",
      );
    }
    let view: string;
    if (path.length === 1 && isTable) view = await versionSql(session, table, {}, uses);
    else if (table !== undefined && versions.has(first))
      view = await versionSql(session, table, versions.get(first) ?? {}, uses);
    else if (path.length === 2 && isTable && ref !== undefined)
      view = await versionSql(session, table, { at: { kind: "ref", name: ref } }, uses);
    else if (path.length === 2 && isTable) view = await inspectionSql(session, table, second);
    else if (path.length === 1 && defined.has(first.toLowerCase())) continue;
    else if (path.length === 1 && isFileName(first)) view = await sourceFileSql(session, first);
    else
      throw notFound(
        `There is no table named ${path.join(".")}.`,
        `Statements call the table ${TABLE_NAME}.`,
      );

    readsTable ||= !isFileName(first);
    if (path.length === 2) await session.run(`CREATE SCHEMA IF NOT EXISTS ${quoteName(first)}`);
    await session.run(`CREATE VIEW ${path.map(quoteName).join(".")} AS ${view}`);
  }
  return { sql, readsTable };
}

/** With a limit, `truncated` says that there were more rows. */
export async function runQuery(
  table: Table,
  query: string,
  signal: AbortSignal,
  limit?: number,
): Promise<ResultSet & { readonly truncated: boolean }> {
  await using session = await openSession(signal);
  const { sql } = await prepareQuery(session, table, query);
  if (limit === undefined) return { ...(await readResult(await session.stream(sql))), truncated: false };
  const { columns, rows } = await readResult(
    await session.stream(`SELECT * FROM (${sql}) LIMIT ${limit + 1}`),
  );
  return { columns, rows: rows.slice(0, limit), truncated: rows.length > limit };
}
