// Checks a query's syntax and names against tables that hold no rows.
import { asTableError } from "../../../format/base/errors";
import type { JsonObject } from "../../../format/base/json";
import { QuerySyntaxError, type Session, parseQuery, prepareQuery, viewAsked } from "../../../format/engine";
import type { Span } from "../../../format/model/finding";
import { type EngineSql, toEngineSql } from "../../../format/sql/dialect";
import { tableUses } from "../../../format/sql/duckdb/table-uses";
import { nodesOf, textOf } from "../../../format/sql/duckdb/tree";
import { spanOfEngineName, spanOfName, spanOfRewritten, spanOfTable } from "../../../format/sql/error-span";
import {
  type ScriptPart,
  type SqlProblem,
  problemOf,
  scriptTokens,
} from "../../../format/sql/statements/script";
import {
  type TableView,
  type ResolvedTable,
  isFileName,
  noSuchTable,
  resolveTableName,
} from "../../../format/sql/table-names";
import { spanOf } from "../../../format/sql/tokens";
import { UnknownUntilRun } from "./drafts";

function syntaxSpan({ tokens, span }: ScriptPart, error: unknown): Span {
  if (!(error instanceof QuerySyntaxError)) return span;
  const read = scriptTokens(error.sql).filter(({ start }) => start <= error.offset);
  const isAtEnd = error.message.includes("end of input");
  return (isAtEnd ? undefined : spanOfRewritten(tokens, read)) ?? spanOf(tokens.slice(-1));
}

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

/** As `checkRows`, for everything that a query reads. */
async function checkSources(
  session: Session,
  part: ScriptPart,
  { versions }: EngineSql,
  root: JsonObject,
): Promise<(SqlProblem | boolean)[]> {
  const results: (SqlProblem | boolean)[] = [];
  for (const { path } of tableUses(root))
    results.push(await checkRows(session, part, versions.get(path[0] ?? "") ?? { table: path }));
  const readsFiles = nodesOf(root).some((node) =>
    textOf(node.function_name).toLowerCase().startsWith("read_"),
  );
  return [...results, !readsFiles];
}

/** Whether a query can be bound without reading a file. It reports no problem: a view's are shown at its definition. */
export async function hasKnownColumns(session: Session, query: string): Promise<boolean> {
  const part = { tokens: [], span: { start: 0, end: 0 }, state: {} };
  try {
    const engine = toEngineSql(query);
    const results = await checkSources(session, part, engine, await parseQuery(session, engine.sql));
    return results.every((result) => result === true);
  } catch {
    session.signal.throwIfAborted();
    return false;
  }
}

/** `query` is the statement itself, or is built from a change's expressions. With `isBound` false, its columns go unchecked. */
export async function checkQuery(
  session: Session,
  part: ScriptPart,
  query: string,
  isBound = true,
): Promise<SqlProblem[]> {
  let engine: EngineSql;
  let root: JsonObject;
  try {
    engine = toEngineSql(query);
    root = await parseQuery(session, engine.sql);
  } catch (error) {
    return [problemOf("sql-syntax", asTableError(error), syntaxSpan(part, error))];
  }

  const results = await checkSources(session, part, engine, root);
  if (!isBound || results.some((result) => result !== true))
    return results.filter((result) => typeof result !== "boolean");

  try {
    await session.run(`DESCRIBE ${(await prepareQuery(session, undefined, query)).sql}`);
    return [];
  } catch (error) {
    const failure = asTableError(error);
    const span = spanOfEngineName(part.tokens, failure.message);
    const isUnknown = span !== undefined && /not (found|have|exist|find)/.test(failure.message);
    // Only a name in quotes can have been meant as text.
    const isQuoted = part.tokens.some(({ kind, start }) => kind === "name" && start === span?.start);
    const remedy = isQuoted ? failure.remedy : failure.remedy.replace(" Text goes in single quotes.", "");
    const code = isUnknown ? "sql-unknown-name" : "sql-illegal";
    return [problemOf(code, { message: failure.message, remedy }, span ?? part.span)];
  } finally {
    await session.run("ROLLBACK").catch(() => undefined);
  }
}
