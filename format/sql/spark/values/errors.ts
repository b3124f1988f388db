// The ways in which a translation ends without a result.
import { TableError } from "../../../base/errors";
import { failure, quoteText } from "../../duckdb/sql-text";
import type { Difference } from "./typed";

/** Spark would not accept the text either. With no dialect chosen, it is therefore read as DuckDB's. */
export class NotSparkError extends TableError {}

/** Spark's parser would not accept the text. */
export class SparkSyntaxError extends NotSparkError {}

export function notSpark(message: string, remedy = "Correct the statement and run it again."): NotSparkError {
  return new NotSparkError({ code: "invalid", message, remedy });
}

const RUN_ON_SPARK =
  "Write it another way, or run the statement on Spark. docs/spark.md lists what Lakescope evaluates.";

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

/** A part of a change that Spark and DuckDB both read, and differently. */
export class TwoMeaningsError extends TableError {
  constructor(
    /** The part, as it was written. */
    readonly construct: string,
    readonly difference: Difference,
    /** How to write it so that it has one meaning. */
    rewording?: string,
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
