// The outline of a document, and the parts of it that fold.
import { type JsonNode, headOf, itemsOf } from "../../codec/json/node";
import { groupBy } from "../../base/collections";
import { numberText } from "../../base/display";
import type { Span } from "../../model/finding";
import { oneLine } from "./markdown";
import { childPlaces, extentOf } from "./values";
import type { Heading, Place, Reading } from "./reading";
import { joined, scalarOf } from "./descriptors";

const MOST_ALIKE = 1000;
const LONGEST_LABEL = 120;

/** VS Code gives up on a document that has more. */
const MOST_FOLDS = 5000;

export interface Section extends Heading {
  readonly span: Span;
  readonly head: Span;
  readonly children: readonly Section[];
}

/** For a key that says nothing more of itself. */
export function plainHeading(place: Place): Heading {
  const { key = "", node, term } = place;
  if (node.kind === "array") return { name: key, kind: "group", detail: numberText(node.items.length) };
  if (node.kind === "object") return { name: key, kind: "group" };
  return { name: key, kind: "value", detail: term.hint?.(place) ?? scalarOf(node) };
}

/** Of many items of a list, or many actions of a kind, the last are the newest and are kept. */
function sectionsAmong(places: readonly Place[], isTop: boolean): Section[] {
  const headed = places.filter(({ term }) => isTop || "heading" in term || "keys" in term || "item" in term);
  const groups = groupBy(headed, ({ key }) => (isTop ? key : undefined));
  const kept = new Set([...groups.values()].flatMap((alike) => alike.slice(-MOST_ALIKE)));
  return headed
    .filter((place) => kept.has(place))
    .flatMap((place): Section[] => {
      const heading = place.term.heading?.(place) ?? (isTop ? plainHeading(place) : undefined);
      const children = heading?.isLeaf === true ? [] : sectionsAmong(childPlaces(place), false);
      if (heading === undefined) return children;
      const isCut = children.length > 0 && itemsOf(place.node).length > MOST_ALIKE;
      const detail = joined(heading.detail, isCut && `last ${numberText(MOST_ALIKE)} shown`);
      return [
        {
          kind: heading.kind,
          // Editors refuse a blank name.
          name: heading.name.trim() === "" ? '""' : oneLine(heading.name, LONGEST_LABEL),
          detail: oneLine(detail, LONGEST_LABEL),
          span: extentOf(place.node),
          head: headOf(place.node),
          children,
        },
      ];
    });
}

export function sectionsOf({ roots }: Reading): Section[] {
  // A REST reply's metadata is outlined as a file's is.
  const top = (place: Place): Place[] =>
    childPlaces(place).flatMap((child) => (child.term.isWrapper === true ? childPlaces(child) : [child]));
  return sectionsAmong(roots.flatMap(top), true);
}

/** The containers that `canFold` accepts: outermost first, and within a level newest first. */
export function foldsOf({ trees }: Reading, canFold: (span: Span) => boolean): Span[] {
  const folds: JsonNode[] = [];
  let level = trees.map(({ root }) => root);
  while (level.length > 0 && folds.length < MOST_FOLDS) {
    const folding = level
      .filter((node) => "complete" in node && canFold(node))
      .slice(folds.length - MOST_FOLDS);
    folds.push(...folding.toReversed());
    level = folding.flatMap((node) => (node.kind === "object" ? [...node.members.values()] : itemsOf(node)));
  }
  return folds;
}
