// Reading DuckDB's syntax tree, which needs no DuckDB.
import { type Json, type JsonObject, isArray, isObject } from "../../base/json";

export function textOf(value: Json | undefined): string {
  return typeof value === "string" ? value : "";
}

export function namesOf(value: Json | undefined): string[] {
  return isArray(value) ? value.map(textOf) : [];
}

/** Every object in a tree, parents first. */
export function nodesOf(tree: Json | undefined, found: JsonObject[] = []): JsonObject[] {
  if (isObject(tree)) found.push(tree);
  if (isObject(tree) || isArray(tree)) for (const child of Object.values(tree)) nodesOf(child, found);
  return found;
}

/** The objects in a list, which DuckDB leaves out when it is empty. */
export function childrenAt(node: JsonObject, key: string): JsonObject[] {
  const children = node[key];
  return isArray(children) ? children.filter(isObject) : [];
}
