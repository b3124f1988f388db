// DuckDB ignores case in names. Of a table's `a` and `A` it knows the second as `A_1`, and takes "A" for the first.
import { type JsonObject, isObject } from "../../base/json";
import { invalid } from "../../base/errors";
import { type Field, allFields, childrenOf } from "../../model/schema";
import { childrenAt, namesOf, nodesOf, textOf } from "./tree";

/** Throws if DuckDB would take `name` for another of these siblings than the table does. See `withSqlNames`. */
export function ensureNoTwin(siblings: readonly Field[], name: string): void {
  const twins = siblings.filter(
    (field) => (field.declaredName ?? field.name).toLowerCase() === name.toLowerCase(),
  );
  if (twins.length < 2 || twins[0]?.name === name) return;
  const declared = twins.map((field) => field.declaredName ?? field.name);
  throw invalid(
    `The names ${declared.join(" and ")} differ only in case, and SQL cannot tell them apart by ${name}.`,
    `Write ${twins.map((field, index) => `${field.name} for ${declared[index] ?? ""}`).join(", and ")}. Or rename one of them.`,
  );
}

/** The names by which a node may pick a column or a member. */
function namesIn(node: JsonObject): string[] {
  const isExtraction = /extract|element_at/i.test(textOf(node.function_name) || textOf(node.type));
  const keys = isExtraction
    ? [...childrenAt(node, "children"), ...childrenAt(node, "arguments").map(({ expression }) => expression)]
    : [];
  return [
    ...[node.column_names, node.using_columns, node.exclude_list].flatMap(namesOf),
    ...childrenAt(node, "replace_list").map(({ key }) => textOf(key)),
    textOf(node.column),
    textOf(node.relation_name),
    ...(node.class === "FUNCTION" && isObject(node.qualified_name)
      ? namesOf(node.qualified_name.path).slice(0, -1)
      : []),
    ...keys.map((key) => (isObject(key) && isObject(key.literal) ? textOf(key.literal.text) : "")),
  ];
}

/** `fields` are one table's or file's, under their names in SQL. */
export function ensureNoTwinsNamed(root: JsonObject, fields: readonly Field[]): void {
  const families = [fields, ...allFields(fields).map(({ field }) => childrenOf(field.type))].filter(
    (siblings) => siblings.some(({ declaredName }) => declaredName !== undefined),
  );
  for (const siblings of families)
    for (const name of nodesOf(root).flatMap(namesIn)) ensureNoTwin(siblings, name);
}
