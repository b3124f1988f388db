// Evaluates a statement's time expressions, once, before it runs.
import { asTableError, invalid } from "../../format/base/errors";
import type { ResultSet } from "../../format/model/result";
import type { Cell } from "../../format/model/value";
import type { Scope, Work } from "../../format/model/work";
import type { ScriptState } from "../../format/sql/statements/state";
import { type Statement, statementsFrom, withTimeValues } from "../../format/sql/statements/statements";
import type { TimeExpression, TimeValue } from "../../format/sql/statements/times";
import { tableReferencesIn } from "../../format/sql/table-references";
import { tokenize } from "../../format/sql/tokens";
import { type NamingScope, catalogIn } from "./scope";
import type { TableService } from "./service";

type QueryRunner = (query: string) => Promise<ResultSet>;

function valueOf({ text, takesVersion }: TimeExpression, type: string, cell: Cell): TimeValue {
  if (typeof cell === "string" && /^(timestamp|date|string)/.test(type)) return cell;
  const isWhole = ["int", "long"].includes(type) && (typeof cell === "string" || typeof cell === "number");
  if (takesVersion && isWhole) return BigInt(cell);
  throw invalid(
    `${text} gives ${cell === null ? "null" : `a value of type ${type}`}, not a time.`,
    "Give a timestamp or a date, such as now() - INTERVAL 7 DAYS.",
  );
}

/** Asks the Spark that will change the table at `location`, unless the query names tables of its own. */
export function timesOnSpark(
  service: TableService,
  names: NamingScope,
  location: string,
  work: Work,
): QueryRunner {
  return (query) => {
    const readsTables = tableReferencesIn(tokenize(query, "spark")).length > 0;
    const scope = readsTables
      ? { ...names, catalog: catalogIn(names, query) }
      : { ...names, table: location };
    return service.queryOnSpark(scope, query, work);
  };
}

/** The same statement, with the value of each time expression in its place. `onSpark` evaluates what Lakescope cannot. */
export async function withEvaluatedTimes<Kind extends Statement>(
  statement: Kind,
  scope: Scope,
  signal: AbortSignal,
  onSpark?: QueryRunner,
): Promise<Kind> {
  const { times = [], state } = statement;
  if (times.length === 0) return statement;
  const { openSession, prepareQuery, readResult } = await import("../../format/engine");
  // One query, so that every now() in the statement is the same.
  const select = `SELECT ${times.map(({ text }, index) => `(${text}) AS time_${index}`).join(", ")}`;
  async function evaluate(): Promise<ResultSet> {
    const query = await queryWithTimes(select, state, scope, signal);
    await using session = await openSession(signal, scope);
    session.isChange = statement.kind === "change";
    const { sql } = await prepareQuery(session, undefined, query);
    return await readResult(await session.stream(sql));
  }
  const { columns, rows } = await evaluate().catch((error: unknown) => {
    if (onSpark === undefined || state.dialect === "duckdb" || asTableError(error).code !== "unsupported")
      throw error;
    return onSpark(select);
  });
  const values = times.map((time, index) =>
    valueOf(time, columns[index]?.type ?? "", rows[0]?.[index] ?? null),
  );
  return withTimeValues(statement, values);
}

/** As `withEvaluatedTimes`, for a query that is not a statement of the script. */
export async function queryWithTimes(
  query: string,
  state: ScriptState,
  scope: Scope,
  signal: AbortSignal,
): Promise<string> {
  const [statement] = statementsFrom(query, 0, state);
  return statement?.kind === "query" ? (await withEvaluatedTimes(statement, scope, signal)).query : query;
}
