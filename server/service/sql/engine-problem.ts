// Turns an error of the engine's or the translator's into a problem, at the part of the statement that it is about.
import { type TableError, asTableError } from "../../../format/base/errors";
import { QuerySyntaxError } from "../../../format/engine";
import type { Span } from "../../../format/model/finding";
import { originalTokens, spanOfEngineName, spanOfRewritten } from "../../../format/sql/error-span";
import {
  CHOOSE_DIALECT,
  SparkSyntaxError,
  TwoMeaningsError,
  hasTwoMeanings,
  placeOf,
} from "../../../format/sql/spark/values/errors";
import {
  type ScriptPart,
  type SqlProblem,
  problemOf,
  scriptTokens,
} from "../../../format/sql/statements/script";
import { type Token, joinTokens, readTokens, spanOf } from "../../../format/sql/tokens";

function syntaxSpan({ tokens }: ScriptPart, error: QuerySyntaxError): Span {
  const read = scriptTokens(error.sql).filter(({ start }) => start <= error.offset);
  const isAtEnd = error.message.includes("end of input");
  return (isAtEnd ? undefined : spanOfRewritten(tokens, read)) ?? spanOf(tokens.slice(-1));
}

function twoMeanings({ tokens, span }: ScriptPart, error: TableError, placed: readonly Token[]): SqlProblem {
  const known = error instanceof TwoMeaningsError ? error : undefined;
  const construct = known?.construct ?? error.message.replace(/ has two meanings.*/s, "");
  const written = readTokens(construct, true);
  const whole = { tokens: written, from: 0, to: written.length };
  // The construct may be in a view, or inside the text that a procedure takes.
  const exact = [placed, originalTokens(placed, whole), originalTokens(tokens, whole)].find(
    (found) => joinTokens(found) === construct,
  );
  const holder = tokens.filter(({ kind, value }) => kind === "string" && value.includes(construct));
  const marked = exact ?? holder.slice(0, 1);
  const remedy =
    known?.rewording ??
    error.remedy.replace(CHOOSE_DIALECT, "Say which you mean, with a quick fix or with SET dialect.");
  return {
    ...problemOf(
      "sql-two-meanings",
      { message: error.message, remedy },
      marked.length > 0 ? spanOf(marked) : span,
    ),
    cause: error.message,
    respellings: exact && known?.respellings,
  };
}

export function engineProblem(part: ScriptPart, error: unknown): SqlProblem {
  const failure = asTableError(error);
  if (failure instanceof QuerySyntaxError) return problemOf("sql-syntax", failure, syntaxSpan(part, failure));
  const place = placeOf(failure);
  const placed = place === undefined ? [] : originalTokens(part.tokens, place);
  if (hasTwoMeanings(failure)) return twoMeanings(part, failure, placed);
  const around = placed.length > 0 ? spanOf(placed) : part.span;
  if (failure instanceof SparkSyntaxError) return problemOf("sql-syntax", failure, around);

  const name = spanOfEngineName(placed.length > 0 ? placed : part.tokens, failure.message);
  const isUnknown = name !== undefined && /not (found|have|exist|find)/.test(failure.message);
  // Only a name in quotes can have been meant as text.
  const isQuoted = part.tokens.some(({ kind, start }) => kind === "name" && start === name?.start);
  const remedy = isQuoted ? failure.remedy : failure.remedy.replace(" Text goes in single quotes.", "");
  return problemOf(
    isUnknown ? "sql-unknown-name" : "sql-illegal",
    { message: failure.message, remedy, isLimit: failure.isLimit },
    name ?? around,
  );
}
