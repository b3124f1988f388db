// A regular expression of Java's, once parsed. Its flags are already applied to each part.
import type { CharacterSet } from "./character-sets";

/** `final-line-end` is `$`, which also matches before a line break that ends the text. */
export type Anchor =
  "start" | "end" | "final-line-end" | "line-start" | "line-end" | "boundary" | "no-boundary";

export interface Repeat {
  readonly kind: "repeat";
  readonly body: RegexNode;
  readonly least: number;
  readonly most: number;
  readonly isLazy: boolean;
}

export type RegexNode =
  | Repeat
  | { readonly kind: "set"; readonly set: CharacterSet }
  | { readonly kind: "anchor"; readonly anchor: Anchor }
  | { readonly kind: "sequence" | "choice"; readonly parts: readonly RegexNode[] }
  | { readonly kind: "group"; readonly body: RegexNode; readonly number: number }
  | { readonly kind: "atomic"; readonly body: RegexNode }
  | { readonly kind: "ahead" | "behind"; readonly body: RegexNode; readonly isNegated: boolean }
  | { readonly kind: "reference"; readonly number: number };

export interface Regex {
  readonly source: string;
  readonly root: RegexNode;
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
  /** Groups in which Java may keep text from an attempt that it gave up. Their values are never used. */
  readonly unsettledGroups: ReadonlySet<number>;
}

/** The node and all that it holds. */
export function nodesOf(node: RegexNode): RegexNode[] {
  if ("parts" in node) return [node, ...node.parts.flatMap(nodesOf)];
  return "body" in node ? [node, ...nodesOf(node.body)] : [node];
}

/** The fewest and the most characters that the node matches. */
export function lengthsOf(node: RegexNode): readonly [least: number, most: number] {
  switch (node.kind) {
    case "set":
      return [1, 1];
    case "reference":
      return [0, Infinity];
    case "group":
    case "atomic":
      return lengthsOf(node.body);
    case "repeat": {
      const [least, most] = lengthsOf(node.body);
      return [least * node.least, most === 0 || node.most === 0 ? 0 : most * node.most];
    }
    case "sequence":
      return node.parts.map(lengthsOf).reduce((sum, part) => [sum[0] + part[0], sum[1] + part[1]], [0, 0]);
    case "choice":
      return node.parts
        .map(lengthsOf)
        .reduce((all, part) => [Math.min(all[0], part[0]), Math.max(all[1], part[1])]);
    default:
      return [0, 0];
  }
}
