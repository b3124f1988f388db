// Gives each choice of a question about a file the SQL that says it, so that the editor need not edit SQL.
import { TableError } from "../../format/base/errors";
import { withFileOptions } from "../../format/sql/file-options";

/** `params` are those of the request that failed, and have been checked. */
export function withAnswers(error: unknown, params: unknown): unknown {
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
  return new TableError({
    code,
    message,
    remedy,
    question: choices.length === 0 ? undefined : { ...question, choices },
  });
}
