import type { Scalar } from "./schema";

export type ComparisonOperator = "<" | "<=" | ">" | ">=";

/** A test on one field. Values have the field's type, and are never null. */
export type FieldTest =
  | { readonly op: "is-null" | "not-null" }
  | { readonly op: ComparisonOperator; readonly value: Scalar }
  | { readonly op: "in" | "not-in"; readonly values: readonly Scalar[] }
  | { readonly op: "starts-with"; readonly prefix: string };

/**
 * A condition that every wanted row meets, used to skip files. It may be weaker than the query's own filter,
 * which is why it has no negation: the opposite of a weaker condition would be a stronger one.
 */
export type Predicate =
  | { readonly op: "and" | "or"; readonly terms: readonly Predicate[] }
  | (FieldTest & { readonly fieldId: number });

export const ANY_ROW: Predicate = { op: "and", terms: [] };

export function isAnyRow(predicate: Predicate): boolean {
  return predicate.op === "and" && predicate.terms.length === 0;
}

export function allOf(terms: readonly Predicate[]): Predicate {
  return { op: "and", terms: terms.filter((term) => !isAnyRow(term)) };
}

export function anyOf(terms: readonly Predicate[]): Predicate {
  return terms.some(isAnyRow) ? ANY_ROW : { op: "or", terms };
}

/** The same and/or structure with each field's test replaced. */
export function mapTests(
  predicate: Predicate,
  replace: (fieldId: number, test: FieldTest) => Predicate,
): Predicate {
  if (!("terms" in predicate)) return replace(predicate.fieldId, predicate);
  const terms = predicate.terms.map((term) => mapTests(term, replace));
  return predicate.op === "and" ? allOf(terms) : anyOf(terms);
}

/** Every field's test, at any depth. */
export function testsOf(predicate: Predicate): (FieldTest & { readonly fieldId: number })[] {
  return "terms" in predicate ? predicate.terms.flatMap(testsOf) : [predicate];
}

export function fieldIdsOf(predicate: Predicate): number[] {
  return [...new Set(testsOf(predicate).map(({ fieldId }) => fieldId))];
}
