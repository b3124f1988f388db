// Delta's constraints and generated columns, which are Spark SQL whatever the session's dialect is.
import { TableError, invalid } from "../../base/errors";
import { inEditor } from "../../base/remedy-actions";
import type { Field } from "../../model/schema";
import { balancedTokens, withSparkQuotes } from "../../sql/dialect";
import { type OuterTable, type Translation, translateExpression } from "../../sql/spark";
import { TwoMeaningsError, untranslated } from "../../sql/spark/values/errors";
import { isVolatile } from "../../sql/spark/values/variables";
import { TABLE_NAME } from "../../sql/table-names";
import type { Session } from "../session/session";
import { hostColumns, translationHost } from "./translation-host";

function rowOf(fields: readonly Field[]): OuterTable {
  return { alias: TABLE_NAME, columns: hostColumns(fields), isUnqualified: true };
}

/** Refuses a new constraint that was not written as Spark SQL, and would change its meaning by being stored as that. */
export async function ensureMeansAsStored(
  session: Session,
  condition: string,
  fields: readonly Field[],
): Promise<void> {
  const { dialect } = session.scope;
  if (dialect === "spark") return;
  const text = dialect === "duckdb" ? withSparkQuotes(condition) : condition;
  try {
    await translateExpression(
      translationHost(session),
      { text, tokens: balancedTokens(text) },
      "agreed",
      [rowOf(fields)],
      "condition",
    );
  } catch (error) {
    // Any other fault is reported when the stored text is translated.
    if (error instanceof TwoMeaningsError)
      throw invalid(
        error.message,
        "A constraint is stored as Spark SQL. Write it as that, after SET dialect = 'spark'.",
        inEditor(
          "chooseDialect",
          "A constraint is stored as Spark SQL. Choose Spark's dialect, and write it in that.",
        ),
      );
    if (!(error instanceof TableError)) throw error;
  }
}

/** `owner` names where the expression comes from, such as `The constraint positive`. */
export async function translateStored(
  session: Session,
  expression: string,
  owner: string,
  fields: readonly Field[],
): Promise<Translation> {
  try {
    const source = { text: expression, tokens: balancedTokens(expression, "spark") };
    const translation = await translateExpression(
      translationHost(session),
      source,
      "spark",
      [rowOf(fields)],
      "value",
    );
    if (isVolatile(translation.sql) || !translation.isOfOneRow)
      throw untranslated("a random value, an aggregate or a subquery");
    return translation;
  } catch (error) {
    if (!(error instanceof TableError) || error.code === "cancelled") throw error;
    throw new TableError({
      code: "unsupported",
      message: `${owner} (${expression}) is beyond what Lakescope can evaluate as Spark would. ${error.message}`,
      remedy:
        "Correct it, or make the change with Spark. docs/spark.md#spark-sql-without-spark lists what Lakescope evaluates.",
      isLimit: error.isLimit,
    });
  }
}
