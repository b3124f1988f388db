// Helpers for DuckDB's syntax tree, which is plain JSON. They do not load DuckDB.
import { type Json, type JsonObject, isArray, isObject } from "../../base/json";

export const COMPARISON_SYMBOLS: Readonly<Record<string, "=" | "<>" | "<" | "<=" | ">" | ">=">> = {
  COMPARE_EQUAL: "=",
  COMPARE_NOTEQUAL: "<>",
  COMPARE_LESSTHAN: "<",
  COMPARE_LESSTHANOREQUALTO: "<=",
  COMPARE_GREATERTHAN: ">",
  COMPARE_GREATERTHANOREQUALTO: ">=",
};

export function textOf(value: Json | undefined): string {
  return typeof value === "string" ? value : "";
}

export function isSameName(left: string, right: string | undefined): boolean {
  return left.toLowerCase() === right?.toLowerCase();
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

/** The nodes in the list at `key`. DuckDB leaves out a list that is empty. */
export function childrenAt(node: Json | undefined, key: string): JsonObject[] {
  const children = isObject(node) ? node[key] : undefined;
  return isArray(children) ? children.filter(isObject) : [];
}

export function argumentsOf(call: Json | undefined): (Json | undefined)[] {
  return childrenAt(call, "arguments").map(({ expression }) => expression);
}

/** The column in a method call such as name.upper(), which DuckDB parses as the function's schema. */
export function receiverOf({ class: kind, qualified_name: name }: JsonObject): string[] {
  return kind === "FUNCTION" && isObject(name) ? namesOf(name.path).slice(0, -1) : [];
}

/** Overwrites a node in place, so that its parent and any map keyed by it stay valid. */
export function replaceNode(node: JsonObject, replacement: object): void {
  for (const key of Object.keys(node)) Reflect.deleteProperty(node, key);
  Object.assign(node, replacement);
}
