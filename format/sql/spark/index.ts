// Translates Spark's queries and expressions to DuckDB's SQL. Types decide how, so it needs the columns that they read.
import { quoteName } from "../duckdb/sql-text";
import type { Context, Host, HostColumn, Mode } from "./analysis/context";
import { conditionSql, readExpression } from "./analysis/expressions";
import { querySql } from "./analysis/queries";
import { finalReading } from "./analysis/readings";
import { type Output, type Scope, columnOf } from "./analysis/scope";
import { type Source, parseSparkExpression, parseSparkQuery } from "./syntax";

export type { Host, HostColumn, Mode };

export interface Translation extends Readonly<Pick<Context, "isRewritten" | "isOfOneRow" | "columns">> {
  readonly sql: string;
  /** For a query: its columns, and the name of what it selects from, if that is one table or has an alias. */
  readonly outputs?: readonly Output[];
  readonly alias?: string;
}

/** A table whose columns an expression can read with no FROM clause. */
export interface OuterTable {
  readonly alias: string;
  readonly columns: readonly Output[];
  /** Whether the generated SQL names its columns without the alias. */
  readonly isUnqualified?: boolean;
}

function contextOf(host: Host, source: Source, mode: Mode): Context {
  return { host, source, mode, isRewritten: mode === "spark", isOfOneRow: true, columns: [], count: 0 };
}

function scopeOf(context: Context, tables: readonly OuterTable[]): Scope {
  const columns = tables.flatMap(({ alias, columns: own, isUnqualified }) =>
    own.map((column) =>
      columnOf(
        context,
        column,
        [alias],
        (isUnqualified === true ? [column.name] : [alias, column.name]).map(quoteName).join("."),
      ),
    ),
  );
  return { levels: [columns], definitions: [], subquery: querySql };
}

export async function translateQuery(host: Host, source: Source, mode: Mode): Promise<Translation> {
  const context = contextOf(host, source, mode);
  const query = parseSparkQuery(source, mode !== "spark");
  const translated = await querySql(context, scopeOf(context, []), query);
  const from = query.body.kind === "select" ? query.body.from : undefined;
  const alias =
    from?.kind === "join"
      ? undefined
      : (from?.alias.name ?? (from?.kind === "table" ? from.path.at(-1) : undefined));
  return { ...context, ...translated, alias };
}

/** A `condition` must be true or false, and is kept in a form that can prune. */
export async function translateExpression(
  host: Host,
  source: Source,
  mode: Mode,
  tables: readonly OuterTable[],
  role: "condition" | "value",
): Promise<Translation> {
  const context = contextOf(host, source, mode);
  const [scope, node] = [scopeOf(context, tables), parseSparkExpression(source, mode !== "spark")];
  const sql =
    role === "condition"
      ? await conditionSql(context, scope, node)
      : finalReading(context, await readExpression(context, scope, node)).value.sql;
  return { ...context, sql };
}
