// What one translation knows, and what it asks of the engine.
import { joinTokens } from "../../tokens";
import type { Source } from "../syntax";
import type { Located } from "../syntax/tree";
import type { Environment, Typed } from "../values/typed";
import type { SparkType } from "../values/types";

export interface HostColumn {
  readonly name: string;
  readonly type: SparkType;
  /** Whether `*` leaves it out. */
  readonly isHidden?: boolean;
  readonly isRequired?: boolean;
}

/** The engine, as a translation needs it. */
export interface Host extends Environment {
  /** Says that the result depends on whether a stored variant is NULL or a JSON null, which DuckDB reads alike. */
  noteVariantNullTest(): void;
  /** The columns of a table, a view or a file. */
  columnsOf(path: readonly string[]): Promise<readonly HostColumn[]>;
  /** The columns of one of DuckDB's table functions. */
  columnsOfCall(sql: string): Promise<readonly HostColumn[]>;
  /** The type of a query's one column, without running it. Undefined if DuckDB has no meaning for the query. */
  typeOf(query: string): Promise<SparkType | undefined>;
  /** The value of each constant, as DuckDB prints it. */
  evaluate(sqls: readonly string[]): Promise<(string | null)[]>;
}

/**
 * - `spark`: Spark's meaning.
 * - `mixed`: DuckDB's meaning wherever it has one, and Spark's elsewhere. For a query with no dialect chosen.
 * - `agreed`: as `mixed`, but refused wherever Spark's meaning is another. For a change with no dialect chosen.
 */
export type Mode = "spark" | "mixed" | "agreed";

export interface Context {
  readonly host: Host;
  readonly source: Source;
  readonly mode: Mode;
  /** Whether the result differs from the text itself, as DuckDB would read it. */
  isRewritten: boolean;
  /** False once it has met an aggregate, a window or a subquery. */
  isOfOneRow: boolean;
  /** The path of each column that it has read. */
  readonly columns: (readonly string[])[];
  /** For names that must be unique. */
  count: number;
}

/** An expression, once it is understood. */
export interface Reading {
  /** What runs. */
  readonly value: Typed;
  /** Spark's reading. Only in the mode `agreed` can it be another than `value`. */
  readonly spark: Typed;
  /** A part on which the two may differ for some rows, as it was written. `settled` adds the check. */
  readonly doubt?: string;
  /** Whether it is never null. */
  readonly isRequired?: boolean;
}

export function onlyReading(value: Typed): Reading {
  return { value, spark: value };
}

export function writtenText({ source }: Context, { from, to }: Located): string {
  return joinTokens(source.tokens.slice(from, to));
}

export function uniqueName(context: Context, purpose: string): string {
  return `lakescope_${purpose}${context.count++}`;
}
