// Records the columns that a session's SQL tests for null. If one is a variant, it needs the check in read/variants.ts.
import { type JsonObject, isObject } from "../../base/json";
import { childrenAt, namesOf, nodesOf, textOf } from "../../sql/duckdb/tree";

const OPERATORS = /^(OPERATOR_(IS_NULL|IS_NOT_NULL|COALESCE)|COMPARE_(NOT_)?DISTINCT_FROM)$/;

const testedBySession = new WeakMap<object, ReadonlySet<string>>();

function operandsOf(node: JsonObject): JsonObject[] {
  if (textOf(node.function_name).toLowerCase() === "count")
    return nodesOf(node).filter((each) => each.class === "COLUMN_REF");
  if (!OPERATORS.test(textOf(node.type))) return [];
  return [...childrenAt(node, "children"), ...[node.left, node.right].filter(isObject)];
}

/** In lower case. */
export function nullTestedNames(session: object): ReadonlySet<string> {
  return testedBySession.get(session) ?? new Set();
}

export function noteNullTests(session: object, root: JsonObject): void {
  const names = nodesOf(root)
    .flatMap(operandsOf)
    .flatMap((operand) => namesOf(operand.column_names).slice(-1));
  testedBySession.set(
    session,
    new Set([...nullTestedNames(session), ...names.map((name) => name.toLowerCase())]),
  );
}
