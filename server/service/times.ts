// Evaluates a statement's time expressions, once, before it runs.
import { invalid } from "../../format/base/errors";
import type { Cell } from "../../format/model/value";
import type { Scope } from "../../format/model/work";
import type { ScriptState } from "../../format/sql/statements/state";
import { type Statement, statementsFrom, withTimeValues } from "../../format/sql/statements/statements";
import type { TimeExpression, TimeValue } from "../../format/sql/statements/times";

function valueOf({ text, takesVersion }: TimeExpression, type: string, cell: Cell): TimeValue {
  if (typeof cell === "string" && /^(timestamp|date|string)/.test(type)) return cell;
  const isWhole = ["int", "long"].includes(type) && (typeof cell === "string" || typeof cell === "number");
  if (takesVersion && isWhole) return BigInt(cell);
  throw invalid(
    `${text} gives ${cell === null ? "null" : `a value of type ${type}`}, not a time.`,
    "Give a timestamp or a date, such as now() - INTERVAL 7 DAYS.",
  );
}

/** The same statement, with the value of each time expression in its place. */
export async function withEvaluatedTimes<Kind extends Statement>(
  statement: Kind,
  scope: Scope,
  signal: AbortSignal,
): Promise<Kind> {
  const { times = [], state } = statement;
  if (times.length === 0) return statement;
  const { openSession, prepareQuery, readResult } = await import("../../format/engine");
  // One query, so that every now() in the statement is the same.
  const select = `SELECT ${times.map(({ text }, index) => `(${text}) AS time_${index}`).join(", ")}`;
  const query = await queryWithTimes(select, state, scope, signal);
  await using session = await openSession(signal, scope);
  session.isChange = statement.kind === "change";
  const { sql } = await prepareQuery(session, undefined, query);
  const { columns, rows } = await readResult(await session.stream(sql));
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
