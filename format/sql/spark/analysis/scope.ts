// The names that an expression can use.
import { listText } from "../../../base/display";
import { nearest } from "../../../base/spelling";
import { quoteName } from "../../duckdb/sql-text";
import { isSameName } from "../../duckdb/tree";
import type { Query, Window } from "../syntax/tree";
import { asSparkValue } from "../values/coercion";
import { TwoMeaningsError, notSpark } from "../values/errors";
import { converted, typed } from "../values/typed";
import { type SparkType, engineType } from "../values/types";
import type { Context, HostColumn, Reading } from "./context";

export interface Column {
  readonly name: string;
  /** Where Spark calls it otherwise than DuckDB does, and no dialect is chosen. */
  readonly sparkName?: string;
  /** Its table's alias, or name. Any ending of this may stand before the column's name. */
  readonly table: readonly string[];
  readonly reading: Reading;
  /** `*` leaves out a `hidden` column. One that USING has `merged` with another needs its table's name. */
  readonly visibility?: "hidden" | "merged";
}

/** A column of a query's result. */
export interface Output extends HostColumn {
  readonly sparkName?: string;
  /** Where Spark's type is another than DuckDB's, and no dialect is chosen. */
  readonly sparkType?: SparkType;
  /** The index of the first column that is the same, as in `SELECT id, *`. Their name is then not ambiguous. */
  readonly repeats?: number;
}

export interface TranslatedQuery {
  readonly sql: string;
  readonly outputs: readonly Output[];
}

export interface Scope {
  /** The first level that has a name decides what it means. */
  readonly levels: readonly (readonly Column[])[];
  /** The levels for an aggregate's arguments, and those that DuckDB uses, where they are others. */
  readonly inputLevels?: readonly (readonly Column[])[];
  readonly prefersInputs?: boolean;
  /** Whether a NOT applies to the expression, perhaps through ANDs and ORs. */
  readonly isNegated?: boolean;
  /** What WITH has defined, the innermost first. */
  readonly definitions: readonly (TranslatedQuery & { readonly name: string })[];
  readonly windows?: ReadonlyMap<string, Window>;
  /** Translates a subquery. It is passed in, since queries in turn hold expressions. */
  readonly subquery: (context: Context, scope: Scope, query: Query) => Promise<TranslatedQuery>;
}

export function withLevels(scope: Scope, ...levels: readonly (readonly Column[])[]): Scope {
  return {
    ...scope,
    levels: [...levels, ...scope.levels],
    inputLevels: scope.inputLevels && [...levels, ...scope.inputLevels],
  };
}

/** `sql` is how the generated SQL refers to it. */
export function columnOf({ mode }: Context, output: Output, table: readonly string[], sql: string): Column {
  const { name, sparkName, type, sparkType = type, isRequired } = output;
  const value = typed(sql, type);
  const spark =
    engineType(sparkType) === engineType(type) ? typed(sql, sparkType) : converted(sql, sparkType);
  const reading = {
    value: mode === "spark" ? asSparkValue(value) : value,
    spark: asSparkValue(spark),
    isRequired,
  };
  return { name, sparkName, table, reading, visibility: output.isHidden === true ? "hidden" : undefined };
}

export function isOfTable({ table }: Column, qualifier: readonly string[]): boolean {
  const ending = table.slice(table.length - qualifier.length);
  return qualifier.length <= table.length && qualifier.every((part, at) => isSameName(part, ending[at]));
}

/** A column, and the members of it that the rest of a dotted name picks. */
interface Match {
  readonly column: Column;
  readonly name: string;
  readonly members: readonly string[];
}

function matchIn(
  levels: Scope["levels"],
  path: readonly string[],
  nameOf: (column: Column) => string,
): Match | undefined {
  for (const level of levels) {
    // The longest qualifier wins, so t.a is a column of t before it is a member of a column t.
    for (const [at, name] of [...path.entries()].reverse()) {
      const named = level.filter(
        (column) => isSameName(nameOf(column), name) && isOfTable(column, path.slice(0, at)),
      );
      const shown = named.filter(({ visibility }) => visibility === undefined);
      const [column, ...others] = shown.length > 0 ? shown : named;
      if (column === undefined) continue;
      if (others.some(({ reading }) => reading.value.sql !== column.reading.value.sql))
        throw notSpark(
          `${path.join(".")} could be more than one column.`,
          "Put its table's alias before it.",
        );
      return { column, name, members: path.slice(at + 1) };
    }
  }
  return undefined;
}

export function findColumn(context: Context, scope: Scope, path: readonly string[]): Match | undefined {
  const inSpark = (): Match | undefined =>
    matchIn(scope.levels, path, ({ name, sparkName = name }) => sparkName);
  if (context.mode === "spark") return inSpark();
  const own = matchIn(
    (scope.prefersInputs === true ? scope.inputLevels : undefined) ?? scope.levels,
    path,
    ({ name }) => name,
  );
  const sparks = own === undefined || context.mode === "agreed" ? inSpark() : undefined;
  if (own === undefined) context.isRewritten ||= sparks !== undefined;
  else if (sparks !== undefined && sparks.column.reading.value.sql !== own.column.reading.value.sql)
    throw new TwoMeaningsError(path.join("."), { spark: "takes it for one column", duckdb: "for another" });
  return own ?? sparks;
}

/** The column's reading, with its name as it was written, so that later checks see its case. */
export function readingOf({ column, name }: Match): Reading {
  const own = quoteName(column.name);
  const respelled = <Value extends { sql: string }>(value: Value): Value => {
    const isBare = value.sql.startsWith('"') && value.sql.endsWith(own) && isSameName(name, column.name);
    return { ...value, name, sql: isBare ? value.sql.slice(0, -own.length) + quoteName(name) : value.sql };
  };
  return {
    ...column.reading,
    value: respelled(column.reading.value),
    spark: respelled(column.reading.spark),
  };
}

export function noSuchColumn(scope: Scope, path: readonly string[]): Error {
  const columns = scope.levels.flat().filter(({ visibility }) => visibility === undefined);
  const names = [...new Set(columns.map(({ name }) => name))];
  const wanted = path.at(-1)?.toLowerCase() ?? "";
  const guess = nearest(
    wanted,
    names.map((name) => name.toLowerCase()),
    wanted.length > 4 ? 2 : 1,
  );
  const known = names.length === 0 ? "Text goes in single quotes." : `The columns are ${listText(names)}.`;
  const close = names.find((name) => name.toLowerCase() === guess && guess !== wanted);
  return notSpark(
    `The column "${path.join(".")}" was not found.`,
    close === undefined ? known : `Did you mean ${close}?`,
  );
}
