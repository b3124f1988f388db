// Checks a query's syntax and names against tables that hold no rows.
import { asTableError } from "../../../format/base/errors";
import { type Session, parseQuery, prepareQuery, viewAsked } from "../../../format/engine";
import type { Span } from "../../../format/model/finding";
import { balancedTokens, toDuckDbSql } from "../../../format/sql/dialect";
import { tableUses } from "../../../format/sql/duckdb/table-uses";
import { spanOfName, spanOfTable } from "../../../format/sql/error-span";
import { type Source, parseSparkQuery } from "../../../format/sql/spark/syntax";
import { tablesIn } from "../../../format/sql/spark/syntax/tables";
import { type ScriptPart, type SqlProblem, problemOf } from "../../../format/sql/statements/script";
import {
  type TableView,
  type ResolvedTable,
  isFileName,
  noSuchTable,
  resolveTableName,
} from "../../../format/sql/table-names";
import { withTableViews } from "../../../format/sql/table-views";
import { isToken, spanOf } from "../../../format/sql/tokens";
import { UnknownUntilRun } from "./drafts";
import { engineProblem } from "./engine-problem";

/** Where a version or an inspection table is named. */
function spanOfRows({ tokens }: ScriptPart, asked: TableView, named: ResolvedTable): Span | undefined {
  const selector = asked.changesFrom ?? asked.at;
  if (selector === undefined) return spanOfTable(tokens, asked.table) ?? spanOfTable(tokens, named.table);
  const written =
    selector.kind === "version" ? selector.id : selector.kind === "ref" ? selector.name : selector.timestamp;
  const token = tokens.findLast(({ value }) => value === written);
  return token ? spanOf([token]) : spanOfName(tokens, asked.table);
}

/** A problem, or whether the columns of these rows are known. */
async function checkRows(
  session: Session,
  part: ScriptPart,
  asked: TableView,
): Promise<SqlProblem | boolean> {
  const { scope, signal } = session;
  let named: ResolvedTable | undefined;
  try {
    const view = await viewAsked(session, asked);
    if (view !== undefined) return await hasKnownColumns({ ...session, scope: view.scope }, view.query);
    named = await resolveTableName(scope, undefined, asked);
    // Learning a file's columns would mean reading it.
    if (named === undefined && asked.table.length === 1 && isFileName(asked.table[0] ?? "")) return false;
    if (named === undefined) throw noSuchTable(asked.table, scope.tableNames);
    if (named.inspection !== undefined) await named.source.inspect(named.inspection, signal, named);
    else if (named.changesFrom !== undefined) await named.source.changes(named.changesFrom, named.at, signal);
    else await named.source.stateAt(named.at, signal);
    return true;
  } catch (error) {
    if (error instanceof UnknownUntilRun) return false;
    const span = named
      ? spanOfRows(part, asked, named)
      : (spanOfTable(part.tokens, asked.table) ?? spanOfTable(part.tokens, asked.table.slice(0, -1)));
    return problemOf("sql-unknown-name", asTableError(error), span ?? part.span);
  }
}

/** The tables that a query names. With no dialect chosen, either parser may read it. */
async function pathsIn(session: Session, source: Source): Promise<(readonly string[])[]> {
  const { dialect } = session.scope;
  if (dialect === "spark") return tablesIn(parseSparkQuery(source, false));
  try {
    return tableUses(await parseQuery(session, toDuckDbSql(source.tokens))).map(({ path }) => path);
  } catch (error) {
    if (dialect === "duckdb") throw error;
    return tablesIn(parseSparkQuery(source, true));
  }
}

/** Problems with a query's syntax and its tables. Undefined if there are none, and it can be bound without reading a file. */
export async function checkSources(
  session: Session,
  part: ScriptPart,
  query: string,
): Promise<SqlProblem[] | undefined> {
  const versions = new Map<string, TableView>();
  try {
    const tokens = withTableViews(balancedTokens(query, session.scope.dialect), versions);
    const paths = await pathsIn(session, { text: query, tokens }).catch(async (error: unknown) => {
      // The runner fails at the same step, before it reads anything, and it knows whose error to give.
      await prepareQuery(session, undefined, query);
      throw error;
    });
    const results = [];
    for (const path of paths)
      results.push(await checkRows(session, part, versions.get(path[0] ?? "") ?? { table: path }));
    const readsFiles = tokens.some(({ value }, at) => /^read_/i.test(value) && isToken(tokens[at + 1], "("));
    if (!readsFiles && results.every((result) => result === true)) return undefined;
    return results.filter((result) => typeof result !== "boolean");
  } catch (error) {
    session.signal.throwIfAborted();
    return [engineProblem(part, error)];
  }
}

/** Whether a query can be bound without reading a file. It reports no problem: a view's are shown at its definition. */
export async function hasKnownColumns(session: Session, query: string): Promise<boolean> {
  return (
    (await checkSources(session, { tokens: [], span: { start: 0, end: 0 }, state: {} }, query)) === undefined
  );
}

/** What goes wrong in `bind`, which prepares a statement as running it would. */
export async function checkBinding(
  session: Session,
  part: ScriptPart,
  bind: () => Promise<unknown>,
): Promise<SqlProblem[]> {
  try {
    await bind();
    return [];
  } catch (error) {
    return error instanceof UnknownUntilRun ? [] : [engineProblem(part, error)];
  } finally {
    await session.run("ROLLBACK").catch(() => undefined);
  }
}

export async function bindQuery(session: Session, query: string): Promise<void> {
  await session.run(`DESCRIBE ${(await prepareQuery(session, undefined, query)).sql}`);
}

export async function checkQuery(session: Session, part: ScriptPart, query: string): Promise<SqlProblem[]> {
  return (
    (await checkSources(session, part, query)) ?? checkBinding(session, part, () => bindQuery(session, query))
  );
}
