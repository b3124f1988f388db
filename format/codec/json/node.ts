// JSON nodes with their positions in the text, and readers that never throw.
import type { Span } from "../../model/finding";
import { parseInteger } from "../../model/value";

interface BaseNode extends Span {
  /** The span of the value's key, quotes included. */
  readonly key: Span | undefined;
}

interface Container extends BaseNode {
  /** False when a syntax error may hide some contents, so that no member can be reported as missing. */
  readonly complete: boolean;
}

export interface ObjectNode extends Container {
  readonly kind: "object";
  /** A repeated key keeps its last value, as in every engine. */
  readonly members: ReadonlyMap<string, JsonNode>;
}

export interface ArrayNode extends Container {
  readonly kind: "array";
  readonly items: readonly JsonNode[];
}

/** Two nodes for one scalar need not be the same object. */
export interface ScalarNode extends BaseNode {
  /** A `damaged` value has been reported by the parser, and means nothing. */
  readonly kind: "string" | "number" | "boolean" | "null" | "damaged";
  /** A string's decoded value. For the rest, the source text: no number is ever rounded. */
  readonly text: string;
}

export type JsonNode = ObjectNode | ArrayNode | ScalarNode;

export interface Located<T> {
  readonly value: T;
  readonly span: Span;
}

// Each reader gives undefined for a value that is absent, damaged or of another type.

export function objectOf(node: JsonNode | undefined): ObjectNode | undefined {
  return node?.kind === "object" ? node : undefined;
}

export function itemsOf(node: JsonNode | undefined): readonly JsonNode[] {
  return node?.kind === "array" ? node.items : [];
}

export function objectsOf(node: JsonNode | undefined): ObjectNode[] {
  return itemsOf(node).filter((item) => item.kind === "object");
}

export function stringOf(node: JsonNode | undefined): Located<string> | undefined {
  return node?.kind === "string" ? { value: node.text, span: node } : undefined;
}

export function booleanOf(node: JsonNode | undefined): boolean | undefined {
  return node?.kind === "boolean" ? node.text === "true" : undefined;
}

/** Matches nearly every 64-bit integer, which saves parsing a bigint to check its range. */
const CERTAINLY_LONG = /^-?(?:\d{1,18}|[1-8]\d{18})$/;

export function isLong(node: JsonNode | undefined): node is ScalarNode {
  return (
    node?.kind === "number" && (CERTAINLY_LONG.test(node.text) || parseInteger(node.text, 64) !== undefined)
  );
}

export function longOf(node: JsonNode | undefined): Located<bigint> | undefined {
  return isLong(node) ? { value: BigInt(node.text), span: node } : undefined;
}

export function intOf(node: JsonNode | undefined): Located<number> | undefined {
  if (node?.kind !== "number") return undefined;
  const value = parseInteger(node.text, 32);
  return value === undefined ? undefined : { value: Number(value), span: node };
}

/** Whether the key is certainly not there. */
export function lacksKey(object: ObjectNode, key: string): boolean {
  return object.complete && !object.members.has(key);
}

/** Whether the key is certainly absent or null. */
export function isUnset(object: ObjectNode, key: string): boolean {
  return lacksKey(object, key) || object.members.get(key)?.kind === "null";
}

/** Whether the value is a list of objects with nothing hidden by damage. */
export function isWholeObjectList(node: JsonNode | undefined): boolean {
  return node?.kind === "array" && node.complete && node.items.every((item) => item.kind === "object");
}

/** Where to mark something about a container as a whole: its key, or else its opening bracket. */
export function headSpan(node: JsonNode): Span {
  return node.key ?? { start: node.start, end: node.start + 1 };
}

const LONGEST_MARKED_CONTAINER = 80;

/** Where to mark a wrong value, without underlining pages of it. */
export function valueSpan(node: JsonNode): Span {
  return "complete" in node && node.end - node.start > LONGEST_MARKED_CONTAINER ? headSpan(node) : node;
}

/** Keys and indexes from a root down. It finds one value however the text is formatted. */
export type JsonPath = readonly (string | number)[];

/** The value at `path`, or the deepest one on the way to it that exists. */
export function nearestNode(root: JsonNode, path: JsonPath): JsonNode {
  let node = root;
  for (const segment of path) {
    const next = typeof segment === "number" ? itemsOf(node)[segment] : objectOf(node)?.members.get(segment);
    if (next === undefined) break;
    node = next;
  }
  return node;
}
