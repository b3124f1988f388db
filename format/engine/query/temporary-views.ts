// A script's temporary views. Each is prepared as a query of its own, since it has its own dialect, zone and names.
import { countText } from "../../base/display";
import { invalid, unsupported } from "../../base/errors";
import { shareNotes } from "../../model/preview-notes";
import { type Field, optionalField } from "../../model/schema";
import type { Scope, ScopedView } from "../../model/work";
import { quoteName } from "../../sql/duckdb/sql-text";
import type { HostColumn, Translation } from "../../sql/spark";
import type { TableView } from "../../sql/table-names";
import { sparkTypeOf } from "../session/spark-values";
import type { Session } from "../session/session";
import { tableType } from "../session/table-types";
import type { Column } from "../../sql/duckdb/column-origins";
import { setZoneSql } from "../session/database";

interface ViewQuery {
  readonly sql: string;
  readonly readsTable: boolean;
  readonly readsFile: boolean;
  readonly readsText: boolean;
  readonly columns: readonly Column[];
  readonly translation?: Translation;
}

export type QueryPreparer = (session: Session, query: string) => Promise<ViewQuery>;

export interface PreparedView extends Pick<ViewQuery, "sql" | "readsTable" | "readsFile" | "readsText"> {
  readonly fields: readonly Field[];
  /** With Spark's types, some of which no table has. */
  readonly outputs: readonly HostColumn[];
}

/** The same session, with its tables and its transaction, in which text is read by another scope. */
function inScope(session: Session, scope: Scope): Session {
  shareNotes(session.scope, scope);
  return new Proxy(session, {
    get: (own, key): unknown => (key === "scope" ? scope : Reflect.get(own, key)),
  });
}

export async function viewAsked(
  { scope, signal }: Session,
  asked: TableView,
): Promise<ScopedView | undefined> {
  const { table, at, changesFrom, options } = asked;
  const view = table.length === 1 ? await scope.viewNamed?.(table.join(), signal) : undefined;
  if (view === undefined || (at ?? changesFrom ?? options) === undefined) return view;
  throw invalid(
    `${view.name} is a temporary view, which has no versions and takes no options.`,
    "Put that in the view's own query.",
  );
}

function columnNames({ name, columns }: ScopedView, own: readonly string[]): readonly string[] {
  const names = columns ?? own;
  if (names.length !== own.length)
    throw invalid(
      `The view ${name} names ${countText(names.length, "column")}, and its query gives ${own.length}.`,
      "Give one name for each.",
    );
  const twice = names.find(
    (each, at) => names.findIndex((other) => other.toLowerCase() === each.toLowerCase()) < at,
  );
  if (twice !== undefined)
    throw invalid(`The view ${name} has two columns named ${twice}.`, "Rename one of them with AS.");
  return names;
}

/** DuckDB has one time zone at a time, so the rows of a view from another zone are computed at once, and kept. */
async function inOwnZone(session: Session, view: ScopedView, prepare: QueryPreparer): Promise<ViewQuery> {
  const [own = "UTC", outer = "UTC"] = [view.scope.timeZone, session.scope.timeZone];
  if (own === outer) return prepare(inScope(session, view.scope), view.query);
  await session.run(setZoneSql(own));
  try {
    const query = await prepare(inScope(session, view.scope), view.query);
    const rows = session.uniqueName("view");
    await session.run(`CREATE TABLE ${rows} AS ${query.sql}`);
    return /\bCOLLATE\b/i.test(query.sql) ? query : { ...query, sql: `SELECT * FROM ${rows}` };
  } finally {
    // This fails only in an aborted transaction, whose own error is the one to report.
    await session.run(setZoneSql(outer)).catch(() => undefined);
  }
}

export async function prepareView(
  session: Session,
  view: ScopedView,
  prepare: QueryPreparer,
): Promise<PreparedView> {
  const { sql, readsTable, readsFile, readsText, columns, translation } = await inOwnZone(
    session,
    view,
    prepare,
  );
  // A merge prunes by its source's range of keys, unless it can see that they are collated.
  if (/\bCOLLATE\b/i.test(sql))
    throw unsupported(
      `The view ${view.name} has a COLLATE, which a view cannot pass on.`,
      "Write it in the statement that reads the view.",
    );
  const described = await session.stream(`SELECT * FROM (${sql}) LIMIT 0`);
  // Unlike a subquery, this does not rename the second of two columns with one name.
  const own = (await session.rows(`DESCRIBE ${sql}`)).map(([name]) => String(name));
  const names = columnNames(view, own);
  const typed = described.types.map((type, at) => ({ type, at, name: names[at] ?? "" }));
  return {
    sql: `SELECT * FROM (${sql}) AS defined(${names.map(quoteName).join(", ")})`,
    readsTable,
    readsFile,
    readsText,
    fields: typed.map(({ name, type, at }) => optionalField(name, columns[at]?.type ?? tableType(type))),
    outputs: typed.map(({ name, type, at }) => ({
      name,
      type: translation?.outputs?.[at]?.type ?? sparkTypeOf(type),
    })),
  };
}
