// The FROM clause: its SQL, and the columns that it offers.
import { optionalField } from "../../../model/schema";
import { toDuckDbSql } from "../../dialect";
import { quoteName, withSqlNames } from "../../duckdb/sql-text";
import { isSameName } from "../../duckdb/tree";
import type { Alias, Join, Relation } from "../syntax/tree";
import { TwoMeaningsError, notSpark, untranslated } from "../values/errors";
import { typed } from "../values/typed";
import { BUILT_IN_NAMES } from "../functions/built-in-names";
import { type Context, onlyReading, uniqueName, writtenText } from "./context";
import { conditionSql } from "./expressions";
import { generatedColumns, isGenerator, rangeQuery } from "./generators";
import { pivotQuery, unpivotQuery } from "./pivots";
import { type Column, type Output, type Scope, type TranslatedQuery, columnOf, withLevels } from "./scope";
import { unified } from "./unify";

export interface From {
  readonly sql: string;
  readonly columns: readonly Column[];
  /** Set where `*` lists these in another order in Spark than in DuckDB, and no dialect is chosen. */
  readonly starDoubt?: TwoMeaningsError;
}

export function renamed(outputs: readonly Output[], names: readonly string[] | undefined): readonly Output[] {
  if (names === undefined) return outputs;
  const shown = outputs.filter(({ isHidden }) => isHidden !== true);
  if (names.length !== shown.length)
    throw notSpark(`${names.length} names are given to ${shown.length} columns.`, "Give one for each.");
  return shown.map((output, at) => ({ ...output, name: names[at] ?? "", sparkName: undefined }));
}

/** Every relation gets an alias of its own, so that no inner query can hide an outer one's columns. */
export function derivedFrom(
  context: Context,
  { sql, outputs }: TranslatedQuery,
  table: readonly string[] = [],
): From {
  const alias = quoteName(uniqueName(context, "r"));
  const names = withSqlNames(outputs.map(({ name }) => optionalField(name, { kind: "unknown" }))).map(
    ({ name }) => quoteName(name),
  );
  return {
    sql: `${sql} AS ${alias}(${names.join(", ")})`,
    columns: outputs.map((output, at) =>
      columnOf(context, output, table, `${alias}.${names[output.repeats ?? at] ?? ""}`),
    ),
  };
}

function aliased(
  context: Context,
  { sql, outputs }: TranslatedQuery,
  { name, columns }: Alias,
  ownName: readonly string[] = [],
): From {
  return derivedFrom(
    context,
    { sql, outputs: renamed(outputs, columns) },
    name === undefined ? ownName : [name],
  );
}

async function tableFrom(
  context: Context,
  scope: Scope,
  path: readonly string[],
  alias: Alias,
): Promise<From> {
  const defined =
    path.length === 1 ? scope.definitions.find(({ name }) => isSameName(name, path[0])) : undefined;
  if (defined !== undefined) return aliased(context, defined, alias, path);
  const [sql, outputs] = [path.map(quoteName).join("."), await context.host.columnsOf(path)];
  if (alias.columns !== undefined) return aliased(context, { sql, outputs }, alias);
  // With no list of names after its alias, the table's conditions can prune.
  const own = quoteName(uniqueName(context, "r"));
  const table = alias.name === undefined ? path : [alias.name];
  return {
    sql: `${sql} AS ${own}`,
    columns: outputs.map((output) => columnOf(context, output, table, `${own}.${quoteName(output.name)}`)),
  };
}

async function functionFrom(
  context: Context,
  scope: Scope,
  node: Relation & { kind: "function" },
): Promise<From> {
  const { call, alias, isOuter } = node;
  if (call === undefined) {
    const sql = toDuckDbSql(context.source.tokens.slice(node.from, node.to));
    return aliased(context, { sql, outputs: await context.host.columnsOfCall(sql) }, alias);
  }
  if (call.name === "range") {
    const { sql, outputs } = await rangeQuery(context, scope, call);
    return aliased(context, { sql: `(${sql})`, outputs }, alias);
  }
  const { name } = call;
  if (!isGenerator(call))
    throw BUILT_IN_NAMES.has(name)
      ? untranslated(`the table function ${name}`)
      : notSpark(`Spark has no table function ${name}.`, "For one of DuckDB's, use SET dialect = 'duckdb'.");
  const columns = await generatedColumns(context, scope, call, alias.columns, isOuter);
  const outputs = columns.map(({ name: column = "", type }) => ({ name: column, type }));
  return aliased(
    context,
    { sql: `LATERAL (SELECT ${columns.map(({ sql }) => sql).join(", ")})`, outputs },
    alias,
  );
}

function nullable(columns: readonly Column[]): Column[] {
  return columns.map((column) => ({ ...column, reading: { ...column.reading, isRequired: false } }));
}

/** USING and NATURAL become ON. Each pair of columns is merged into one, which Spark lists first. */
function usingJoin(
  context: Context,
  node: Join,
  left: readonly Column[],
  right: readonly Column[],
): { on: string } & Omit<From, "sql"> {
  const named = (columns: readonly Column[], name: string): Column[] =>
    columns.filter((each) => each.visibility === undefined && isSameName(each.name, name));
  const shared = left.filter(
    ({ name, visibility }) => visibility === undefined && named(right, name).length > 0,
  );
  const pairs = (node.using === "natural" ? shared.map(({ name }) => name) : (node.using ?? [])).map(
    (name) => {
      const [[one, another], [other, yetAnother]] = [named(left, name), named(right, name)];
      if (one === undefined || other === undefined || another !== undefined || yetAnother !== undefined)
        throw notSpark(`Each side of the join must have one column ${name}.`, "Join them with ON.");
      const [first = one.reading.value, second = first] = unified(context, node, [
        one.reading.value,
        other.reading.value,
      ]);
      const both = onlyReading(typed(`coalesce(${first.sql}, ${second.sql})`, first.type));
      const reading = node.type === "FULL" ? both : (node.type === "RIGHT" ? other : one).reading;
      return { one, other, merged: { ...one, table: [], reading }, equal: `${first.sql} = ${second.sql}` };
    },
  );
  const on = pairs.map(({ equal }) => equal).join(" AND ") || "true";
  const sides = (node.type === "SEMI" || node.type === "ANTI" ? left : [...left, ...right]).map(
    (column): Column =>
      pairs.some(({ one, other }) => one === column || other === column)
        ? { ...column, visibility: "merged" }
        : column,
  );
  if (context.mode === "spark") return { on, columns: [...pairs.map(({ merged }) => merged), ...sides] };
  const columns = sides.flatMap((column, at) => [
    ...pairs.filter(({ one }) => one === left[at]).map(({ merged }) => merged),
    column,
  ]);
  const isFirst = pairs.every(
    ({ one }, at) => one === left.filter(({ visibility }) => visibility === undefined)[at],
  );
  const difference = { spark: "puts the shared columns first in *", duckdb: "leaves them in place" };
  return {
    on,
    columns,
    starDoubt: isFirst
      ? undefined
      : new TwoMeaningsError(writtenText(context, node), difference, "Name the columns."),
  };
}

async function joinFrom(context: Context, scope: Scope, node: Join): Promise<From> {
  const { type } = node;
  const left = await fromOf(context, scope, node.left);
  const isLateral = node.right.kind === "function" || (node.right.kind === "derived" && node.right.isLateral);
  const right = await fromOf(context, isLateral ? withLevels(scope, left.columns) : scope, node.right);
  const lefts = type === "RIGHT" || type === "FULL" ? nullable(left.columns) : left.columns;
  const rights = type === "LEFT" || type === "FULL" ? nullable(right.columns) : right.columns;
  const { on, columns, starDoubt } =
    node.using === undefined
      ? {
          on:
            node.on && (await conditionSql(context, withLevels(scope, [...lefts, ...rights]), node.on, "ON")),
          columns: type === "SEMI" || type === "ANTI" ? lefts : [...lefts, ...rights],
          starDoubt: undefined,
        }
      : usingJoin(context, node, lefts, rights);
  const joined = node.right.kind === "join" ? `(${right.sql})` : right.sql;
  const isCross = on === undefined && (type === "CROSS" || type === "INNER");
  const sql = isCross
    ? `${left.sql} CROSS JOIN ${joined}`
    : `${left.sql} ${type === "CROSS" ? "INNER" : type} JOIN ${joined} ON ${on ?? "true"}`;
  return { sql, columns, starDoubt: starDoubt ?? left.starDoubt ?? right.starDoubt };
}

export async function fromOf(context: Context, scope: Scope, node: Relation): Promise<From> {
  if (node.kind === "join") return joinFrom(context, scope, node);
  if (node.kind === "table") return tableFrom(context, scope, node.path, node.alias);
  if (node.kind === "pivot" || node.kind === "unpivot") {
    const input = await fromOf(context, scope, node.input);
    const own = withLevels(scope, input.columns);
    const { sql, outputs } = await (node.kind === "pivot"
      ? pivotQuery(context, own, node, input.sql)
      : unpivotQuery(context, own, node, input.sql));
    return aliased(context, { sql: `(${sql})`, outputs }, node.alias);
  }
  if (node.kind === "function") return functionFrom(context, scope, node);
  const { sql, outputs } = await scope.subquery(context, scope, node.query);
  return aliased(context, { sql: `${node.isLateral ? "LATERAL " : ""}(${sql})`, outputs }, node.alias);
}
