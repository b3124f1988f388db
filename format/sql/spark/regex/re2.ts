// Writes a Java pattern for RE2, which DuckDB uses, and whose time is linear in the text.
import { quoteText } from "../../duckdb/sql-text";
import { type CharacterSet, LINE_ENDS } from "./character-sets";
import { type Anchor, type Regex, type RegexNode, lengthsOf, nodesOf } from "./tree";

/** RE2 copies the body of a counted repeat, and refuses more copies than this. */
const MOST_COPIES = 1000;
/** Well within the memory that RE2 allows a pattern. */
const MOST_RANGES = 20_000;

const ANCHORS: Partial<Record<Anchor, string>> = {
  start: "\\A",
  end: "\\z",
  "final-line-end": "\\z",
  boundary: "\\b",
};

function characterText(codePoint: number): string {
  const character = String.fromCodePoint(codePoint);
  return /\w/.test(character) ? character : `\\x{${codePoint.toString(16)}}`;
}

function setText(set: CharacterSet): string {
  const ranges = set.map(
    ([first, last]) => characterText(first) + (first === last ? "" : `-${characterText(last)}`),
  );
  return `[${ranges.join("")}]`;
}

/** Undefined for what RE2 lacks, or reads otherwise. */
function nodeText(node: RegexNode): string | undefined {
  if (node.kind === "set") return node.set.length === 0 ? undefined : setText(node.set);
  if (node.kind === "anchor") return ANCHORS[node.anchor];
  if ("parts" in node) {
    const parts = node.parts.map(nodeText);
    if (parts.includes(undefined)) return undefined;
    return node.kind === "choice" ? `(?:${parts.join("|")})` : parts.join("");
  }
  if (node.kind !== "group" && node.kind !== "repeat") return undefined;
  const body = nodeText(node.body);
  if (body === undefined) return undefined;
  if (node.kind === "group") return `(${body})`;
  // The two differ on a round that matches nothing.
  if (node.most !== 1 && lengthsOf(node.body)[0] === 0) return undefined;
  return `(?:${body}){${node.least},${node.most === Infinity ? "" : node.most}}${node.isLazy ? "?" : ""}`;
}

/** How many ranges of characters the node has once its repeats are copied out, `copies` times over. */
function sizeOf(node: RegexNode, copies: number): number {
  if (copies > MOST_COPIES) return Infinity;
  if ("parts" in node) return node.parts.reduce((sum, part) => sum + sizeOf(part, copies), copies);
  if (node.kind === "repeat")
    return sizeOf(node.body, copies * Math.max(1, node.most === Infinity ? node.least : node.most));
  return "body" in node
    ? copies + sizeOf(node.body, copies)
    : copies * (node.kind === "set" ? node.set.length : 1);
}

export interface Re2Pattern {
  readonly sql: string;
  /** Matches the texts on which RE2 may disagree with Java, if there are any. */
  readonly exceptionsSql?: string;
}

export function toRe2({ root }: Regex): Re2Pattern | undefined {
  const text = sizeOf(root, 1) > MOST_RANGES ? undefined : nodeText(root);
  if (text === undefined) return undefined;
  const anchors = nodesOf(root).flatMap((node) => (node.kind === "anchor" ? node.anchor : []));
  const exceptions = [
    ...(anchors.includes("final-line-end") ? [`${setText(LINE_ENDS)}\\z`] : []),
    // Java's words may hold the letters of any script.
    ...(anchors.includes("boundary") ? ["[^\\x00-\\x7f]"] : []),
  ];
  return {
    sql: quoteText(text),
    exceptionsSql: exceptions.length === 0 ? undefined : quoteText(exceptions.join("|")),
  };
}
