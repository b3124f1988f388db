// The tables that a parsed query names.
import { isSameName } from "../../duckdb/tree";
import type { Query, Relation } from "./tree";

export function* nodesIn(value: unknown): Generator<object> {
  if (typeof value !== "object" || value === null) return;
  yield value;
  for (const inner of value instanceof Map ? value.values() : Object.values(value)) yield* nodesIn(inner);
}

/** A name that any WITH in the query defines is left out. */
export function tablesIn(query: Query): (readonly string[])[] {
  const nodes = [...nodesIn(query)] as (Query | Relation)[];
  const defined = nodes.flatMap((node) => (node.kind === "query" ? node.definitions : []));
  return nodes
    .flatMap((node) => (node.kind === "table" ? [node.path] : []))
    .filter((path) => path.length > 1 || !defined.some(({ name }) => isSameName(name, path[0])));
}
