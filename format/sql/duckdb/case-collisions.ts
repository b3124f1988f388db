// DuckDB ignores case in names. If a table has `a` and `A`, the second is `A_1` in SQL, and "A" would select the first.
import { invalid } from "../../base/errors";
import { type JsonObject, isObject } from "../../base/json";
import { type Field, allFields, childrenOf } from "../../model/schema";
import { argumentsOf, childrenAt, isSameName, namesOf, nodesOf, receiverOf, textOf } from "./tree";

/** Throws if DuckDB would resolve `name` to the wrong one of these siblings. See `withSqlNames`. */
export function ensureNoCaseCollision(siblings: readonly Field[], name: string): void {
  const colliding = siblings.filter((field) => isSameName(field.declaredName ?? field.name, name));
  if (colliding.length < 2 || colliding[0]?.name === name) return;
  const declared = colliding.map((field) => field.declaredName ?? field.name);
  throw invalid(
    `The names ${declared.join(" and ")} differ only in case, and SQL cannot tell them apart by ${name}.`,
    `Write ${colliding.map((field, index) => `${field.name} for ${declared[index] ?? ""}`).join(", and ")}. Or rename one of them.`,
  );
}

/** The names by which a node may pick a column or a member. */
function namesIn(node: JsonObject): string[] {
  const isExtraction = /extract|element_at/i.test(textOf(node.function_name) || textOf(node.type));
  const keys = isExtraction ? [...childrenAt(node, "children"), ...argumentsOf(node)] : [];
  return [
    ...[node.column_names, node.using_columns, node.exclude_list].flatMap(namesOf),
    ...childrenAt(node, "replace_list").map(({ key }) => textOf(key)),
    textOf(node.column),
    textOf(node.relation_name),
    ...receiverOf(node),
    ...keys.map((key) => (isObject(key) && isObject(key.literal) ? textOf(key.literal.text) : "")),
  ];
}

/** `fields` are one table's or file's, under their names in SQL. */
export function ensureNoCaseCollisions(root: JsonObject, fields: readonly Field[]): void {
  const families = [fields, ...allFields(fields).map(({ field }) => childrenOf(field.type))].filter(
    (siblings) => siblings.some(({ declaredName }) => declaredName !== undefined),
  );
  for (const siblings of families)
    for (const name of nodesOf(root).flatMap(namesIn)) ensureNoCaseCollision(siblings, name);
}
