// The ways in which a translation ends without a result.
import { TableError } from "../../../base/errors";
import type { Dialect } from "../../../model/work";
import { failure, quoteText } from "../../duckdb/sql-text";
import type { Token } from "../../tokens";
import type { Difference } from "./typed";

/** Spark would not accept the text either. With no dialect chosen, it is therefore read as DuckDB's. */
export class NotSparkError extends TableError {}

/** Spark's parser would not accept the text. */
export class SparkSyntaxError extends NotSparkError {}

export function notSpark(message: string, remedy = "Correct the statement and run it again."): NotSparkError {
  return new NotSparkError({ code: "invalid", message, remedy });
}

const RUN_ON_SPARK =
  "Write it another way, or run the statement on Spark. docs/spark.md#spark-sql-without-spark lists what Lakescope evaluates.";

/** For what Spark has, and Lakescope cannot be sure to evaluate alike. `what` names it, as in `the function reflect`. */
export function untranslated(what: string): TableError {
  return new TableError({
    code: "unsupported",
    message: `Lakescope cannot evaluate ${what} as Spark does.`,
    remedy: RUN_ON_SPARK,
    isLimit: true,
  });
}

/** As `untranslated`, for what depends on a row's values: SQL that fails the statement when it is evaluated. */
export function untranslatedSql(what: string): string {
  const message = `Lakescope cannot evaluate ${what} as Spark does.`;
  return failure(quoteText(message), { remedy: RUN_ON_SPARK, isLimit: true });
}

/** SQL that fails the statement, where Spark raises an error too. A `{}` in the message stands for `valueSql`. */
export function errorSql(message: string, remedy: string, valueSql?: string): string {
  const [before = "", ...after] = message.split("{}");
  const text =
    valueSql === undefined
      ? quoteText(message)
      : `concat(${quoteText(before)}, left(CAST(${valueSql} AS VARCHAR), 80), ${quoteText(after.join("{}"))})`;
  return failure(text, { remedy, code: "invalid" });
}

export const CHOOSE_DIALECT =
  "Say which you mean: put SET dialect = 'spark'; or SET dialect = 'duckdb'; before the statement, or use --dialect.";

/** What to write in a construct's place, so that it has one reading with no dialect chosen. `title` says which. */
export type Respellings = Readonly<Record<Dialect, { readonly title: string; readonly text: string }>>;

/** A part of a change that Spark and DuckDB both read, and differently. */
export class TwoMeaningsError extends TableError {
  constructor(
    /** The part, as it was written. */
    readonly construct: string,
    readonly difference: Difference,
    /** How to write it so that it has one meaning. */
    readonly rewording?: string,
    readonly respellings?: Respellings,
  ) {
    const shown = construct.length > 80 ? `${construct.slice(0, 80)}…` : construct;
    super({
      code: "invalid",
      message: `${shown} has two meanings: Spark ${difference.spark}, and DuckDB ${difference.duckdb}.`,
      remedy:
        rewording === undefined ? CHOOSE_DIALECT : `${rewording} ${CHOOSE_DIALECT.replace("Say", "Or say")}`,
    });
  }
}

/** Also true for a refusal on a row's value, which comes back from DuckDB as text. */
export function hasTwoMeanings({ code, message }: TableError): boolean {
  return code === "invalid" && / has two meanings( here)?: Spark /.test(message);
}

/** The tokens from `from` up to `to`, among all those that were being translated. */
interface Place {
  readonly tokens: readonly Token[];
  readonly from: number;
  readonly to: number;
}

const places = new WeakMap<Error, Place>();

/** Notes what an error is about, for an editor to mark. The first note is kept, since it is the innermost. */
export function placed<Failure extends Error>(
  error: Failure,
  tokens: readonly Token[],
  { from, to }: Omit<Place, "tokens">,
): Failure {
  if (to > from && !places.has(error)) places.set(error, { tokens, from, to });
  return error;
}

export function placeOf(error: Error): Place | undefined {
  return places.get(error);
}
