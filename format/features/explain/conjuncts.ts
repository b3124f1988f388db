// Splits a filter into its conjuncts, the terms that AND joins. Each keeps the user's text, and has its own predicate.
import type { JsonObject } from "../../base/json";
import { type Session, checkedExpression, predicateOf } from "../../engine";
import { type Predicate, anyOf, fieldIdsOf, isAnyRow, testsOf } from "../../model/predicate";
import type { Field } from "../../model/schema";
import { withSqlNames } from "../../sql/duckdb/sql-text";
import { namesOf, nodesOf, textOf } from "../../sql/duckdb/tree";
import { type Token, closingIndex, isToken, joinTokens, nesting, tokenize } from "../../sql/tokens";

export interface Conjunct {
  readonly text: string;
  readonly predicate: Predicate;
  readonly fieldIds: readonly number[];
  /** True for every row that the conjunct rejects. If this prunes a file, all of that file's rows match. */
  readonly complement: Predicate;
  /** Why it cannot prune files, and what to write instead. */
  readonly obstacle?: string;
}

function splitAtAnd(tokens: readonly Token[]): (readonly Token[])[] {
  if (isToken(tokens[0], "(") && closingIndex(tokens, 0) === tokens.length - 1) {
    const inner = tokens.slice(1, -1);
    const isQuery = ["SELECT", "FROM", "WITH", "VALUES"].some((word) => isToken(inner[0], word));
    return isQuery ? [tokens] : splitAtAnd(inner);
  }
  const parts: Token[][] = [[]];
  let [depth, openBetweens] = [0, 0];
  for (const [index, token] of tokens.entries()) {
    const isKeyword = (word: string): boolean => isToken(token, word) && !isToken(tokens[index - 1], ".");
    depth += nesting(token) + Number(isKeyword("CASE")) - Number(isKeyword("END"));
    if (depth === 0 && isKeyword("OR")) return [tokens];
    if (depth === 0 && isKeyword("BETWEEN")) openBetweens++;
    const isAnd = depth === 0 && isKeyword("AND");
    if (isAnd && openBetweens === 0) parts.push([]);
    else parts.at(-1)?.push(token);
    if (isAnd && openBetweens > 0) openBetweens--;
  }
  return parts.length === 1 ? parts : parts.flatMap(splitAtAnd);
}

function columnsIn(node: JsonObject): string[] {
  const columns = nodesOf(node).filter((each) => each.class === "COLUMN_REF");
  const names = columns.map((each) => namesOf(each.column_names).join("."));
  return [...new Set(names.filter((name) => !/^current_(date|timestamp)$/i.test(name)))];
}

function obstacleOf(condition: JsonObject): string {
  const nodes = nodesOf(condition);
  const columns = columnsIn(condition);
  if (columns.length === 0) return "It names no column.";
  const isPattern = (node: JsonObject): boolean =>
    /~~|^(starts_with|prefix|\^@)$/.test(textOf(node.function_name));
  const call = nodes.find(
    (node) =>
      (node.class === "FUNCTION" || node.class === "CAST") && !isPattern(node) && columnsIn(node).length > 0,
  );
  if (call !== undefined) {
    const column = columnsIn(call).join(" and ");
    return `It applies ${textOf(call.function_name) || "a cast"} to ${column}, and the metadata has only the stored values. Compare ${column} itself with constants.`;
  }
  if (nodes.some(isPattern))
    return "Bounds can answer only a pattern that starts with fixed text, as in LIKE 'abc%'.";
  if (nodes.some((node) => node.class === "COMPARISON" && columnsIn(node).length > 1))
    return "It compares columns with each other. Only comparisons with constants rule files out.";
  return `It is not a plain comparison of ${columns.join(" or ")} with constants that the column's type holds exactly.`;
}

/** `condition` must have passed `prepareFilter` in this session. */
export async function conjunctsOf(
  session: Session,
  fields: readonly Field[],
  condition: string,
): Promise<Conjunct[]> {
  const tokens = tokenize(condition, session.scope.dialect);
  if (isToken(tokens[0], "WHERE")) tokens.shift();
  const named = withSqlNames(fields);
  const conjuncts: Conjunct[] = [];
  for (const text of tokens.length === 0 ? [] : splitAtAnd(tokens).map(joinTokens)) {
    const { use } = await checkedExpression(session, text, named);
    const predicate = await predicateOf(session, named, use);
    const negation = await checkedExpression(session, `NOT (${text})`, named);
    const opposite = await predicateOf(session, named, negation.use);
    // A comparison with null is neither true nor false.
    const nulls = testsOf(opposite)
      .filter(({ op }) => op !== "is-null" && op !== "not-null")
      .map(({ fieldId }): Predicate => ({ op: "is-null", fieldId }));
    const cannotPrune =
      isAnyRow(predicate) || testsOf(predicate).every((test) => "prefix" in test && test.prefix === "");
    conjuncts.push({
      text,
      predicate,
      fieldIds: fieldIdsOf(predicate),
      complement: anyOf([opposite, ...nulls]),
      obstacle: cannotPrune ? use.conditions.map(obstacleOf).join(" ") : undefined,
    });
  }
  return conjuncts;
}
