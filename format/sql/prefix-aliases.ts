// DuckDB reads `a: b` as b with the alias a. Spark reads it as the field b of the variant a.
import { invalid } from "../base/errors";
import { isSameName } from "./duckdb/tree";
import { type Token, isName, isToken, nesting } from "./tokens";

/** The names that DuckDB would take for such aliases. */
export function prefixAliasesIn(tokens: readonly Token[]): Token[] {
  const brackets: Token[] = [];
  let isLambda = false;
  return tokens.filter((token, at) => {
    if (nesting(token) > 0) brackets.push(token);
    else if (nesting(token) < 0) brackets.pop();
    if (isToken(token, "LAMBDA", ":")) isLambda = token.kind === "word" && isName(tokens[at + 1]);
    const isAlias = isName(token) && isToken(tokens[at + 1], ":") && !isToken(tokens[at + 2], "=");
    return (
      isAlias &&
      !isLambda &&
      !isToken(brackets.at(-1), "{", "[") &&
      isToken(tokens[at - 1], "SELECT", "DISTINCT", "ALL", ",", "(")
    );
  });
}

/** `columns` are those of the tables that the text reads. Its own aliases count too. */
export function ensureNoColumnAsAlias(tokens: readonly Token[], columns: readonly string[]): void {
  const names = [
    ...columns,
    ...tokens.filter((_, at) => isToken(tokens[at - 1], "AS")).map(({ value }) => value),
  ];
  const alias = prefixAliasesIn(tokens).find(({ value }) => names.some((name) => isSameName(name, value)));
  if (alias === undefined) return;
  throw invalid(
    `${alias.text} is a column, so ${alias.text}: is a path into it in Spark, and an alias in DuckDB.`,
    `For a path, write the whole query in Spark's syntax. For an alias, write AS ${alias.text} after the value.`,
  );
}
