// DuckDB's collations are not Spark's, and its functions ignore them. So a collated column may be shown and copied,
// and a query whose answer could depend on the collation is refused.
import { unsupported } from "../../base/errors";
import { type JsonObject, isObject } from "../../base/json";
import { type DataType, childrenOf } from "../../model/schema";
import { type Column, type Origins, columnNamed, partsOf } from "./column-origins";
import { argumentsOf, childrenAt, namesOf, nodesOf, textOf } from "./tree";

/** Whether it is padded or collated text, which does not compare as its stored bytes do. */
export function isPaddedOrCollated(type: DataType): boolean {
  return type.kind === "string" && (type.paddedLength !== undefined || type.collation !== undefined);
}

export function collationOf(type: DataType | undefined): string | undefined {
  if (type === undefined || type.kind === "string") return type?.collation;
  return childrenOf(type)
    .map((child) => collationOf(child.type))
    .find((collation) => collation !== undefined);
}

export function ensureUncollated(columns: readonly Column[] = []): void {
  for (const { name, type } of columns) {
    const collation = collationOf(type);
    if (collation === undefined) continue;
    throw unsupported(
      `${name} has the collation ${collation}, by which Lakescope cannot compare, sort or group.`,
      `Run the query in Spark, or say how to compare: ${name} COLLATE C goes by bytes, and ${name} COLLATE NOCASE ignores case.`,
    );
  }
}

/** DuckDB parses the ALL of ORDER BY ALL as a star, though it stands for the query's own columns. */
function isAll(key: JsonObject): boolean {
  return key.class === "STAR" && !isObject(key.expr);
}

function sortKeysOf(node: JsonObject): JsonObject[] {
  return childrenAt(node, "modifiers")
    .flatMap((modifier) => childrenAt(modifier, "orders").map(({ expression }) => expression))
    .filter(isObject);
}

/** The expressions under a node that are only passed on, tested for null, counted, or given another collation. */
function harmlessUses(node: JsonObject): unknown[] {
  if (node.type === "SELECT_NODE")
    return [
      ...childrenAt(node, "select_list").filter((item) => item.class !== "FUNCTION"),
      ...sortKeysOf(node).filter(isAll),
    ];
  if (node.class === "COLLATE") return [node.child];
  if (node.type === "OPERATOR_IS_NULL" || node.type === "OPERATOR_IS_NOT_NULL")
    return childrenAt(node, "children");
  const isCount = textOf(node.function_name).toLowerCase() === "count" && node.distinct !== true;
  return isCount ? argumentsOf(node) : [];
}

/** The columns that a node compares without naming them. */
function comparedColumns(node: JsonObject, { outputs }: Origins): readonly Column[] {
  const outputOf = (inner: unknown): readonly Column[] => outputs.get(inner as JsonObject) ?? [];
  if (node.class === "SUBQUERY")
    return node.subquery_type === "EXISTS" || !isObject(node.subquery) ? [] : outputOf(node.subquery.node);
  if (node.type === "PIVOT") return outputOf(node);
  if (node.show_type === "SUMMARY") return outputOf(node.query);
  if (node.type === "JOIN") {
    const [left, right] = [outputOf(node.left), outputOf(node.right)];
    const shared =
      node.ref_type === "NATURAL" ? [...left, ...right].map(({ name }) => name) : namesOf(node.using_columns);
    return shared.flatMap((name) => [left, right].flatMap((side) => columnNamed(side, name) ?? []));
  }
  if (!textOf(node.type).endsWith("_NODE")) return [];
  // Any branch of a set operation can give a column its collation, and `outputs` tracks only the first.
  if (node.type !== "SELECT_NODE") return partsOf(node).flatMap(outputOf);

  const own = outputOf(node);
  const modifiers = childrenAt(node, "modifiers");
  const isDistinct = modifiers.some(
    (each) => each.type === "DISTINCT_MODIFIER" && childrenAt(each, "distinct_on_targets").length === 0,
  );
  if (isDistinct || node.aggregate_handling === "FORCE_AGGREGATES" || sortKeysOf(node).some(isAll))
    return own;
  const keys = [
    ...childrenAt(node, "group_expressions"),
    ...modifiers.flatMap((each) => childrenAt(each, "distinct_on_targets")),
    ...sortKeysOf(node),
  ];
  // A key may be a column's number, or a name that the query gave it.
  return keys.flatMap((key) => {
    const position = isObject(key.literal) ? Number(textOf(key.literal.text)) : Number(key.index);
    return own[position - 1] ?? columnNamed(own, namesOf(key.column_names).join(".")) ?? [];
  });
}

export function ensureCollationsUnused(root: JsonObject, origins: Origins): void {
  const nodes = nodesOf(root);
  const harmless = new Set(nodes.flatMap(harmlessUses));
  for (const node of nodes) {
    if (!harmless.has(node)) ensureUncollated(origins.references.get(node)?.columns);
    ensureUncollated(comparedColumns(node, origins));
  }
}
