// The outline of a document, and the parts of it that fold.
import { type JsonNode, headSpan, itemsOf } from "../../codec/json/node";
import { groupBy } from "../../base/collections";
import { numberText } from "../../base/display";
import type { Span } from "../../model/finding";
import { joinDescription } from "../../model/outline";
import { oneLine } from "./markdown";
import { childValues, extentOf } from "./values";
import type { Heading, DescribedValue, ParsedDocument } from "./language";
import { scalarOf } from "./descriptors";

const MAX_SIBLINGS = 1000;
const MAX_LABEL_LENGTH = 120;

/** VS Code gives up on a document that has more. */
const MAX_FOLDS = 5000;

export interface Section extends Heading {
  readonly span: Span;
  readonly head: Span;
  readonly children: readonly Section[];
}

/** The default outline entry of a key. */
export function plainHeading(value: DescribedValue): Heading {
  const { key = "", node, descriptor } = value;
  if (node.kind === "array") return { name: key, kind: "group", detail: numberText(node.items.length) };
  if (node.kind === "object") return { name: key, kind: "group" };
  return { name: key, kind: "value", detail: descriptor.hint?.(value) ?? scalarOf(node) };
}

/** Long lists, and many actions of one kind, are cut to their last entries, which are the newest. */
function sectionsAmong(values: readonly DescribedValue[], isTop: boolean): Section[] {
  const candidates = values.filter(
    ({ descriptor }) => isTop || "heading" in descriptor || "keys" in descriptor || "item" in descriptor,
  );
  const groups = groupBy(candidates, ({ key }) => (isTop ? key : undefined));
  const kept = new Set([...groups.values()].flatMap((siblings) => siblings.slice(-MAX_SIBLINGS)));
  return candidates
    .filter((value) => kept.has(value))
    .flatMap((value): Section | Section[] => {
      const heading = value.descriptor.heading?.(value) ?? (isTop ? plainHeading(value) : undefined);
      const children = heading?.isLeaf === true ? [] : sectionsAmong(childValues(value), false);
      if (heading === undefined) return children;
      const isCut = children.length > 0 && itemsOf(value.node).length > MAX_SIBLINGS;
      const detail = joinDescription(heading.detail, isCut && `last ${numberText(MAX_SIBLINGS)} shown`);
      return {
        kind: heading.kind,
        // Editors refuse a blank name.
        name: heading.name.trim() === "" ? '""' : oneLine(heading.name, MAX_LABEL_LENGTH),
        detail: oneLine(detail, MAX_LABEL_LENGTH),
        span: extentOf(value.node),
        head: headSpan(value.node),
        children,
      };
    });
}

export function sectionsOf({ roots }: ParsedDocument): Section[] {
  // A REST reply's metadata is outlined as a file's is.
  const top = roots
    .flatMap((root) => childValues(root))
    .flatMap((child) => (child.descriptor.isWrapper === true ? childValues(child) : [child]));
  return sectionsAmong(top, true);
}

/** The containers that `canFold` accepts: outermost first, and within a level newest first. */
export function foldsOf({ trees }: ParsedDocument, canFold: (span: Span) => boolean): Span[] {
  const folds: JsonNode[] = [];
  let level = trees.map(({ root }) => root);
  while (level.length > 0 && folds.length < MAX_FOLDS) {
    const folding = level
      .filter((node) => "complete" in node && canFold(node))
      .slice(folds.length - MAX_FOLDS);
    folds.push(...folding.toReversed());
    level = folding.flatMap((node) => (node.kind === "object" ? [...node.members.values()] : itemsOf(node)));
  }
  return folds;
}
