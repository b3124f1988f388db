// How a function or an operator is defined.
import { type Agreement, type Datum, type Environment, type Typed, converted } from "../values/typed";
import type { SparkType } from "../values/types";

export interface SortKey {
  readonly key: Typed;
  readonly isDescending: boolean;
  readonly nullsFirst: boolean;
}

export interface AggregateOptions {
  /** Rows that fail this are left out, as are those that fail the call's own FILTER. */
  readonly where?: string;
  /** By default, as the call says. */
  readonly isDistinct?: boolean;
  /** What follows the arguments inside the brackets, such as `ORDER BY x` or `IGNORE NULLS`. */
  readonly suffix?: string;
}

/** One use of a function. */
export interface Call extends Environment {
  readonly name: string;
  /** For a cast. */
  readonly type?: SparkType;
  readonly isDistinct: boolean;
  readonly ignoresNulls: boolean;
  readonly isWindowed: boolean;
  readonly withinGroup: readonly SortKey[];
  /** A call of one of DuckDB's aggregate or window functions, with this call's DISTINCT, FILTER and OVER. */
  aggregate(name: string, args: readonly string[], options?: AggregateOptions): string;
}

export interface SparkFunction {
  /** A generator gives an array of structs: one for each row, with a member for each column. */
  readonly kind?: "aggregate" | "window" | "generator";
  /** Its parameters, such as `string, int, int?`. See parameters.ts. */
  readonly takes: string;
  /** For rules that `takes` cannot state: the type that each argument is converted to, or undefined to leave it. */
  readonly coerce?: (call: Call, ...args: Typed[]) => readonly (SparkType | undefined)[];
  /** The types of a lambda's variables, given the arguments before it. It may declare fewer. */
  readonly variables?: (...earlier: Typed[]) => readonly SparkType[];
  /** Whether constant arguments are worked out first, so that they have a `literal`, and so that pruning sees them. */
  readonly folds?: boolean;
  /** Whether an argument is evaluated only if it is needed. Each must then be used once, or through `bind`. */
  readonly isLazy?: boolean;
  /** The clauses that it reads from its `Call`. Any other is refused. */
  readonly accepts?: readonly ("IGNORE NULLS" | "WITHIN GROUP")[];
  /** A scalar function or a generator may use each argument's SQL many times, and it is still evaluated once. */
  readonly translate: (call: Call, ...args: Typed[]) => Typed;
}

/** By name in lower case. A key may hold several names, separated by commas. */
export type Functions = Readonly<Record<string, SparkFunction>>;

/** A function of one result type, written as a template over its arguments' SQL. */
export function sqlFunction(
  takes: string,
  gives: SparkType,
  template: (...args: string[]) => string,
  inDuckDb?: Agreement,
): SparkFunction {
  return {
    takes,
    translate: (_, ...args) => converted(template(...args.map(({ sql }) => sql)), gives, inDuckDb),
  };
}

/** A function of one result type, written in JavaScript. See `Environment.native`. */
export function nativeFunction(
  takes: string,
  gives: SparkType,
  compute: (...values: never[]) => Datum,
  inDuckDb?: Agreement,
): SparkFunction {
  return {
    takes,
    translate: (call, ...args) => ({
      ...call.native({ name: call.name, gives, compute }, ...args),
      inDuckDb,
    }),
  };
}

export function aggregateFunction(takes: string, translate: SparkFunction["translate"]): SparkFunction {
  return { kind: "aggregate", takes, translate };
}
