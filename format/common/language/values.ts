// Walking a document's values together with their terms.
import type { JsonNode } from "../../codec/json/node";
import type { JsonTree } from "../../codec/json/tree";
import type { Span } from "../../model/finding";
import type { Place, Reading, Term } from "./reading";
import { lookUp } from "./descriptors";
import { embeddedTree } from "./trees";

export function rootPlaces<Facts>(
  trees: readonly JsonTree[],
  term: Term<Facts>,
  facts: Facts,
): Place<Facts>[] {
  return trees.map(({ root }) => ({ node: root, key: undefined, parent: undefined, term, facts }));
}

/** Undefined for a key that means nothing there. */
export function placeIn(parent: Place, key: string | undefined, node: JsonNode): Place | undefined {
  const { term: outer, facts } = parent;
  const term = key === undefined ? outer.item : (lookUp(outer.keys?.(parent), key) ?? outer.other?.(key));
  return term && { node, key, parent, term, facts };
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

export function childPlaces(place: Place, within?: Span): Place[] {
  const { node } = place;
  const children: Place[] = [];
  const add = (child: JsonNode, key?: string): void => {
    const found = touches(child, within) ? placeIn(place, key, child) : undefined;
    if (found !== undefined) children.push(found);
  };
  if (node.kind === "object") node.members.forEach(add);
  else if (node.kind === "array") for (const item of node.items) add(item);
  return children;
}

export interface Walk {
  readonly within?: Span;
  /** How many strings that hold JSON to look inside. None by default. */
  readonly embedded?: number;
}

/** The places that `wanted` accepts, parents first, in the order of the text. */
export function placesOf(
  { roots, text }: Reading,
  { within, embedded = 0 }: Walk,
  wanted: (place: Place) => boolean,
): Place[] {
  const found: Place[] = [];
  function visit(place: Place): void {
    if (wanted(place)) found.push(place);
    const { node, term } = place;
    if (node.kind === "object" || node.kind === "array") childPlaces(place, within).forEach(visit);
    else if (node.kind === "string" && term.isEmbedded === true && embedded-- > 0)
      childPlaces({ ...place, node: embeddedTree(text, node) }, within).forEach(visit);
  }
  roots.filter(({ node }) => touches(node, within)).forEach(visit);
  return found;
}

/** The innermost place whose key or plain value is at the offset. */
export function placeAt(reading: Reading, offset: number, embedded = 0): Place | undefined {
  const isThere = ({ node }: Place): boolean =>
    holds(node.key, offset) || (!("complete" in node) && holds(node, offset));
  return placesOf(reading, { within: { start: offset, end: offset }, embedded }, isThere).at(-1);
}

/** Remembers what is worked out from a whole reading. */
export function perReading<Result>(work: (reading: Reading) => Result): (reading: Reading) => Result {
  const results = new WeakMap<Reading, Result>();
  return (reading) => {
    const result = results.get(reading) ?? work(reading);
    results.set(reading, result);
    return result;
  };
}
