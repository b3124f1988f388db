// The metadata columns, such as _file, that a DELETE, UPDATE or MERGE reads.
import type { Field } from "../../model/schema";
import { isSameName } from "../../sql/duckdb/tree";
import { TABLE_NAME } from "../../sql/table-names";
import { isName, isToken, readTokens } from "../../sql/tokens";
import type { RowStatement } from "./row-clauses";

function expressionsOf(statement: RowStatement): string[] {
  if (statement.kind === "delete") return [statement.where ?? ""];
  if (statement.kind === "update")
    return [statement.where ?? "", ...statement.assignments.map(({ value }) => value)];
  const inClauses = statement.clauses.flatMap(({ condition = "", assignments = [] }) => [
    condition,
    ...assignments.map(({ value }) => value),
  ]);
  return [statement.on, ...inClauses];
}

/** A name that the merge's source has too is the source's, unless the table's alias qualifies it. */
export function namedMetadataFields(
  hidden: readonly Field[],
  statement: RowStatement,
  sourceColumns: readonly string[] = [],
): Field[] {
  if (hidden.length === 0) return [];
  const tokens = expressionsOf(statement).flatMap((text) => readTokens(text, true));
  const isQualified = (at: number): boolean =>
    isToken(tokens[at - 1], ".") && isSameName(statement.alias ?? TABLE_NAME, tokens[at - 2]?.value);
  return hidden.filter(({ name }) => {
    const isShared = sourceColumns.some((column) => isSameName(column, name));
    return tokens.some(
      (token, at) => isName(token) && isSameName(name, token.value) && (!isShared || isQualified(at)),
    );
  });
}
