// Queries and the expressions of changes: read in their dialect, and pointed at the tables that they name.
import { LIMITS } from "../../base/limits";
import type { ResultSet } from "../../model/result";
import type { Table } from "../../model/table";
import type { Scope } from "../../model/work";
import { balancedTokens, expressionTokens } from "../../sql/dialect";
import { ensureNoColumnAsAlias } from "../../sql/prefix-aliases";
import { type OuterTable, type Translation, translateExpression, translateQuery } from "../../sql/spark";
import { withTableViews } from "../../sql/table-views";
import { readResult } from "../session/cells";
import { type Session, openSession } from "../session/session";
import { type EngineText, inDialect } from "./dialects";
import { sourceFinder } from "./sources";
import { type BindOptions, type PreparedQuery, type QueryNames, bindTables } from "./table-views";
import { translationHost } from "./translation-host";

/** Matches a view's schema, which DuckDB includes in the name of a column that is a subquery. */
const VIEW_SCHEMA = /\blakescope_rows_\d+\./g;

export interface TranslatedQuery extends PreparedQuery {
  readonly translation?: Translation;
}

/** `table` is what `t` means, when the session's scope names no tables. */
export function queryNames(session: Session, table: Table | undefined): QueryNames {
  return {
    table,
    find: sourceFinder(session, table, (inner, query) => prepareQuery(inner, table, query)),
    versions: new Map(),
  };
}

/** Returns a query that DuckDB can run in this session. A transaction is left open, so that it sees the same `now()` as its pruning. */
export async function prepareQuery(
  session: Session,
  table: Table | undefined,
  text: string,
  options: BindOptions = {},
): Promise<TranslatedQuery> {
  const names = queryNames(session, table);
  const tokens = withTableViews(balancedTokens(text, session.scope.dialect), names.versions);
  await session.begin();
  return inDialect(
    session,
    tokens,
    (mode) => translateQuery(translationHost(session, names), { text, tokens }, mode),
    async ({ sql, translation, isVerbatim }) => {
      // Whether DuckDB has a meaning for it must be known before files are listed, since its translation may prune more.
      if (isVerbatim && session.scope.dialect === undefined && translation === undefined) {
        const trial = await bindTables(session, names, sql, { ...options, isTrial: true });
        ensureNoColumnAsAlias(
          tokens,
          trial.schemas.flat().map(({ name }) => name),
        );
        await session.run(`DESCRIBE ${trial.sql}`);
      }
      return { ...(await bindTables(session, names, sql, options)), translation };
    },
  );
}

/** For a condition or a value in a change, which may read the columns of `tables`. A transaction must be open. */
export function withExpression<Result>(
  session: Session,
  names: QueryNames,
  text: string,
  { tables, role }: { readonly tables: readonly OuterTable[]; readonly role: "condition" | "value" },
  use: (expression: EngineText) => Promise<Result>,
): Promise<Result> {
  const tokens = withTableViews(expressionTokens(text, session.scope.dialect), names.versions);
  return inDialect(
    session,
    tokens,
    (mode) => translateExpression(translationHost(session, names), { text, tokens }, mode, tables, role),
    (expression) => {
      if (expression.isVerbatim && session.scope.dialect === undefined)
        ensureNoColumnAsAlias(
          tokens,
          tables.flatMap(({ columns }) => columns.map(({ name }) => name)),
        );
      return use(expression);
    },
  );
}

/** With a limit, `truncated` says that there were more rows. */
export async function runQuery(
  table: Table | undefined,
  query: string,
  signal: AbortSignal,
  limit?: number,
  scope?: Scope,
): Promise<ResultSet & { readonly truncated: boolean }> {
  await using session = await openSession(signal, scope);
  const { sql } = await prepareQuery(session, table, query, { taken: (limit ?? Infinity) + 1 });
  // DuckDB builds the whole result before returning any of it, so the limit must be in the query.
  const most = Math.min(limit ?? Infinity, LIMITS.resultRows.most) + 1;
  const { columns, rows } = await readResult(
    await session.stream(`SELECT * FROM (${sql}) LIMIT ${most}`),
    scope?.timeZone,
  );
  // The subquery adds a suffix to duplicate column names, so the original names come from the query itself.
  const mayBeRenamed = limit === undefined && columns.some(({ name }) => /[_:]\d+$/.test(name));
  const own = mayBeRenamed ? await session.connection.prepare(sql) : undefined;
  const names = columns.map(({ name }, index) => (own?.columnName(index) ?? name).replace(VIEW_SCHEMA, ""));
  own?.destroySync();
  return {
    columns: columns.map((column, index) => ({ ...column, name: names[index] ?? "" })),
    rows: rows.slice(0, limit),
    truncated: rows.length > (limit ?? Infinity),
  };
}
