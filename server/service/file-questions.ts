// An error may ask how to read a file. This adds the rewritten SQL to each choice, so that the editor need not edit SQL.
import { TableError } from "../../format/base/errors";
import { withFileOptions } from "../../format/sql/file-options";

/** `params` are those of the request that failed, and have been checked. */
export function withChoiceSql(error: unknown, params: unknown): unknown {
  if (!(error instanceof TableError) || error.question === undefined) return error;
  const { code, message, remedy, question } = error;
  const { statement, operation } = params as { statement?: string; operation?: { source?: string } };
  const asked = statement ?? operation?.source ?? "";
  const choices = question.choices
    .map((choice) => ({
      ...choice,
      sql: withFileOptions(asked, question.file, { [question.option]: choice.value }),
    }))
    .filter(({ sql }) => sql !== asked);
  const withSql = choices.length === 0 ? undefined : { ...question, choices };
  return new TableError({ code, message, remedy, question: withSql });
}
