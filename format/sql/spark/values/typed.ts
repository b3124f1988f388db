// A translated expression: SQL for DuckDB, and the type that Spark gives it.
import { quoteText } from "../../duckdb/sql-text";
import { type SparkType, STRING, engineType, isIntegral } from "./types";

/** What each dialect makes of a construct. Each is the end of a sentence, as in "Spark counts from 0". */
export interface Difference {
  readonly spark: string;
  readonly duckdb: string;
}

/**
 * How the same text, read by DuckDB, compares. This decides the fate of a change for which no dialect was chosen:
 * `"same"` runs unchecked, so it must hold for every value. A `Difference` is refused outright. If neither is
 * stated, both readings are computed, and the change is refused at the first row on which they differ.
 */
export type Agreement = "same" | Difference | undefined;

export interface Typed {
  /** Its type in DuckDB is exactly `engineType(type)`, and it needs no brackets to be an operand. */
  readonly sql: string;
  readonly type: SparkType;
  /** For a literal or a folded constant of a simple type: its value as DuckDB prints it, or null. */
  readonly literal?: string | null;
  /** Whether it is a number that stands in the statement by itself, and not a cast or another call that gives one. */
  readonly isWritten?: boolean;
  /** Whether every row gives the same value, so that it can be worked out in advance. */
  readonly isConstant?: boolean;
  /** For a column, a member or an argument with an alias: the name that `struct` gives it. */
  readonly name?: string;
  /** For a lambda, whose body is in `sql`: its variables. See `applied`. */
  readonly variables?: readonly string[];
  /** About this step alone, and not its operands. */
  readonly inDuckDb?: Agreement;
}

export function typed(sql: string, type: SparkType, inDuckDb?: Agreement): Typed {
  return { sql, type, inDuckDb };
}

/** For SQL whose type in DuckDB may be another, which converts to this one without loss. */
export function converted(sql: string, type: SparkType, inDuckDb?: Agreement): Typed {
  return typed(`CAST(${sql} AS ${engineType(type)})`, type, inDuckDb);
}

/** `text` is the value as DuckDB reads and prints it. */
export function literalOf(text: string | null, type: SparkType = STRING): Typed {
  let sql = `CAST(${text === null ? "NULL" : quoteText(text)} AS ${engineType(type)})`;
  if (type.kind === "void") sql = "NULL";
  else if (text !== null && type.kind === "string") sql = quoteText(text);
  else if (text !== null && type.kind === "int" && !text.startsWith("-")) sql = text;
  return { sql, type, literal: text, isConstant: true };
}

/** The value of a constant that is a whole number, or undefined. */
export function wholeNumberOf(value: Typed | undefined): number | undefined {
  return typeof value?.literal === "string" && isIntegral(value.type) ? Number(value.literal) : undefined;
}

/** A value that JavaScript computes with. See `Environment.native` for the form that each type takes. */
export type Datum = null | boolean | number | bigint | string | Uint8Array | readonly Datum[];

export interface NativeFunction {
  /** With the types, it must identify `compute`: two calls that share these share one function. */
  readonly name: string;
  readonly gives: SparkType;
  /** By default a null argument gives null, and `compute` is not called. */
  readonly takesNulls?: boolean;
  /** It may throw a `TableError`, which fails the statement. */
  readonly compute: (...values: never[]) => Datum;
}

/** What a translation depends on, besides its operands. */
export interface Environment {
  /** The session's time zone: `UTC`, an IANA name, or an offset such as `+09:00`. */
  readonly zone: string;
  /**
   * Calls JavaScript for each row, which is some ten times slower than SQL. A long, a decimal (unscaled), a timestamp
   * and a day-time interval (microseconds) are bigints. Other numbers, a date (days) and a year-month interval
   * (months) are numbers. An array and a struct are arrays, and a map is an array of pairs.
   */
  native(definition: NativeFunction, ...args: readonly Typed[]): Typed;
}
