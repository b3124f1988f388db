// Finds a document's values, each with its descriptor.
import type { JsonNode } from "../../codec/json/node";
import type { JsonTree } from "../../codec/json/tree";
import type { Span } from "../../model/finding";
import type { DescribedValue, ParsedDocument, Descriptor } from "./language";
import { lookUp } from "./descriptors";
import { embeddedTree } from "./trees";

export function rootValues<Facts>(
  trees: readonly JsonTree[],
  descriptor: Descriptor<Facts>,
  facts: Facts,
): DescribedValue<Facts>[] {
  return trees.map(({ root }) => ({ node: root, key: undefined, parent: undefined, descriptor, facts }));
}

/** Undefined for a key that the parent does not describe. */
export function childValue(
  parent: DescribedValue,
  key: string | undefined,
  node: JsonNode,
): DescribedValue | undefined {
  const { descriptor: outer, facts } = parent;
  const descriptor =
    key === undefined ? outer.item : (lookUp(outer.keys?.(parent), key) ?? outer.other?.(key));
  return descriptor && { node, key, parent, descriptor, facts };
}

/** From a value's key, if it has one, to its end. */
export function extentOf(node: JsonNode): Span {
  return { start: node.key?.start ?? node.start, end: node.end };
}

export function holds(span: Span | undefined, offset: number): boolean {
  return span !== undefined && span.start <= offset && offset <= span.end;
}

function touches(node: JsonNode, span: Span | undefined): boolean {
  return span === undefined || ((node.key ?? node).start <= span.end && span.start <= node.end);
}

export function childValues(value: DescribedValue, within?: Span): DescribedValue[] {
  const { node } = value;
  const children: DescribedValue[] = [];
  const add = (child: JsonNode, key?: string): void => {
    const found = touches(child, within) ? childValue(value, key, child) : undefined;
    if (found !== undefined) children.push(found);
  };
  if (node.kind === "object") node.members.forEach(add);
  else if (node.kind === "array") for (const item of node.items) add(item);
  return children;
}

/** The values that `wanted` accepts, parents first, in text order. It looks inside up to `embedded` JSON strings. */
export function findValues(
  { roots, text }: ParsedDocument,
  { within, embedded = 0 }: { within?: Span; embedded?: number },
  wanted: (value: DescribedValue) => boolean,
): DescribedValue[] {
  const found: DescribedValue[] = [];
  function visit(value: DescribedValue): void {
    if (wanted(value)) found.push(value);
    const { node, descriptor } = value;
    if (node.kind === "object" || node.kind === "array") childValues(value, within).forEach(visit);
    else if (node.kind === "string" && descriptor.isEmbedded === true && embedded-- > 0)
      childValues({ ...value, node: embeddedTree(text, node) }, within).forEach(visit);
  }
  roots.filter(({ node }) => touches(node, within)).forEach(visit);
  return found;
}

/** The innermost value whose key, or whose text if it is a scalar, is at the offset. */
export function valueAt(parsed: ParsedDocument, offset: number, embedded = 0): DescribedValue | undefined {
  const isThere = ({ node }: DescribedValue): boolean =>
    holds(node.key, offset) || (!("complete" in node) && holds(node, offset));
  return findValues(parsed, { within: { start: offset, end: offset }, embedded }, isThere).at(-1);
}
