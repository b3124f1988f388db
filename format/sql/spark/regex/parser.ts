// Parses the part of Java's regular expressions that is translated exactly, and refuses the rest by name.
import { numberText } from "../../../base/display";
import { LINE_ENDS, complement } from "./character-sets";
import { type Cursor, beyondSubset, malformed, nested, readSet, take } from "./escapes";
import { type Anchor, type Regex, type RegexNode, lengthsOf, nodesOf } from "./tree";

/** A pattern may come from a table. These keep the time to translate it, and its translation, small. */
const MOST_CHARACTERS = 20_000;

const MOST_RANGES = 100_000;

interface Parser extends Cursor {
  groupCount: number;

  rangeCount: number;
  readonly groupNames: Map<string, number>;
}

const ANCHORS = new Map<string, Anchor>([
  ["^", "start"],
  ["\\A", "start"],
  ["$", "final-line-end"],
  ["\\Z", "final-line-end"],
  ["\\z", "end"],
  ["\\b", "boundary"],
  ["\\B", "no-boundary"],
]);
const MULTILINE_ANCHORS = new Map<string, Anchor>([
  ["^", "line-start"],
  ["$", "line-end"],
]);

/** After `(?`: flags to turn on, and then to turn off. */
function setFlags(parser: Parser, on = "", off = ""): void {
  const other = /[^ims]/.exec(on)?.[0] ?? /[^imsduxU]/.exec(off)?.[0];
  if (other !== undefined) throw beyondSubset(parser, `the flag ${other}`);
  parser.flags = ["i", "m", "s"]
    .filter((flag) => (parser.flags + on).includes(flag) && !off.includes(flag))
    .join("");
}

/** After the opening bracket. */
function readGroup(parser: Parser): RegexNode {
  const { flags } = parser;
  const [opening, name, on, off] =
    take(parser, /^\?(?:<?[=!]|>|<([A-Za-z][A-Za-z\d]*)>|([A-Za-z]*)(?:-([A-Za-z]*))?:)/) ?? [];
  const number = opening === undefined || name !== undefined ? ++parser.groupCount : undefined;
  if (name !== undefined && parser.groupNames.has(name))
    throw malformed(parser, `has two groups named ${name}`);
  if (name !== undefined) parser.groupNames.set(name, parser.groupCount);

  setFlags(parser, on, off);
  const body = nested(parser, () => readChoice(parser));
  if (take(parser, /^\)/) === undefined) throw malformed(parser, "does not close a bracket");
  parser.flags = flags;

  if (number !== undefined) return { kind: "group", body, number };
  if (opening === "?>") return { kind: "atomic", body };
  if (opening?.endsWith(":") !== false) return body;
  const kind = opening.includes("<") ? "behind" : "ahead";
  // Java looks back by UTF-16 units, unless the pattern holds a character that takes two.
  if (kind === "behind" && (lengthsOf(body)[1] === Infinity || /[\u{10000}-\u{10ffff}]/u.test(parser.source)))
    throw beyondSubset(parser, "a look-behind of unknown length");
  return { kind, body, isNegated: opening.endsWith("!") };
}

/** Digits are added to a group's number for as long as there is such a group. */
function takeGroupNumber(text: string, groupCount: number): string {
  let length = 1;
  while (/\d/.test(text.charAt(length)) && Number(text.slice(0, length + 1)) <= groupCount) length++;
  return text.slice(0, length);
}

function acceptReference(parser: Parser): RegexNode | undefined {
  const [written, name] = take(parser, /^\\(?:k<(\w+)>|(?=[1-9]))/) ?? [];
  if (written === undefined) return undefined;
  const digits = name === undefined ? takeGroupNumber(parser.rest, parser.groupCount) : "";
  parser.rest = parser.rest.slice(digits.length);
  const number = name === undefined ? Number(digits) : parser.groupNames.get(name);
  if (number === undefined) throw malformed(parser, `has no group named ${name ?? ""}`);
  if (parser.flags.includes("i")) throw beyondSubset(parser, "a back-reference that ignores case");
  return { kind: "reference", number };
}

function readAtom(parser: Parser): RegexNode {
  if (take(parser, /^\(/) !== undefined) return readGroup(parser);
  if (parser.rest.startsWith("{")) throw beyondSubset(parser, "a { that repeats nothing");
  if (/^[*+?]/.test(parser.rest))
    throw malformed(parser, `has a ${parser.rest.charAt(0)} that repeats nothing`);
  const [mark = ""] = take(parser, /^(?:[$^]|\\[AZzB]|\\b(?!\{))/) ?? [];
  const anchor = (parser.flags.includes("m") ? MULTILINE_ANCHORS.get(mark) : undefined) ?? ANCHORS.get(mark);
  if (anchor !== undefined) return { kind: "anchor", anchor };
  const reference = acceptReference(parser);
  if (reference !== undefined) return reference;
  const set =
    take(parser, /^\./) === undefined
      ? readSet(parser)
      : complement(parser.flags.includes("s") ? [] : LINE_ENDS);
  parser.rangeCount += set.length;
  if (parser.rangeCount > MOST_RANGES) throw beyondSubset(parser, "so many large classes");
  return { kind: "set", set };
}

function readRepeat(parser: Parser): RegexNode {
  const body = readAtom(parser);
  const [written, mark, from, comma, to, manner] =
    take(parser, /^(?:([*+?])|\{(\d{1,9})(,(\d{0,9}))?\})([?+]?)/) ?? [];
  if (written === undefined) return body;
  const least = Number(from ?? mark === "+");
  const most =
    mark === "?" ? 1 : mark !== undefined || to === "" ? Infinity : Number(comma === undefined ? from : to);
  if (most < least) throw malformed(parser, "has a count that runs backwards");
  if (manner !== "+") return { kind: "repeat", body, least, most, isLazy: manner === "?" };
  // Java never returns into one round of a possessive repeat, even to reach the least count.
  const round: RegexNode = body.kind === "set" ? body : { kind: "atomic", body };
  return { kind: "atomic", body: { kind: "repeat", body: round, least, most, isLazy: false } };
}

function readSequence(parser: Parser): RegexNode {
  const parts: RegexNode[] = [];
  while (!/^([|)]|$)/.test(parser.rest)) {
    const [written, on, off] = take(parser, /^\(\?([A-Za-z]*)(?:-([A-Za-z]*))?\)/) ?? [];
    if (written === undefined) parts.push(readRepeat(parser));
    else setFlags(parser, on, off);
  }
  return { kind: "sequence", parts };
}

function readChoice(parser: Parser): RegexNode {
  const first = readSequence(parser);
  const parts = [first];
  while (take(parser, /^\|/) !== undefined) parts.push(readSequence(parser));
  return parts.length === 1 ? first : { kind: "choice", parts };
}

/** Rewrites each character between `\Q` and `\E` as an escape. */
function withoutQuotes(source: string): string {
  return source.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (escape, quoted?: string) =>
    quoted === undefined
      ? escape
      : quoted.replace(/./gsu, (each) => `\\x{${each.codePointAt(0)?.toString(16) ?? ""}}`),
  );
}

function unsettledWithin(node: RegexNode): RegexNode[] {
  if (!("body" in node) || node.kind === "group") return [];
  if (node.kind !== "repeat") return nodesOf(node.body);
  if (node.most === 1) return [];
  // A group that is itself repeated is restored, unless a round can be empty.
  return nodesOf(node.body).slice(lengthsOf(node.body)[0] === 0 ? 0 : 1);
}

export function parseRegex(source: string): Regex {
  if (source.length > MOST_CHARACTERS)
    throw beyondSubset({ source }, `more than ${numberText(MOST_CHARACTERS)} characters`);
  const parser: Parser = {
    source,
    rest: withoutQuotes(source),
    flags: "",
    groupCount: 0,
    depth: 0,
    rangeCount: 0,
    groupNames: new Map(),
  };
  const root = readChoice(parser);
  if (parser.rest !== "") throw malformed(parser, "closes a bracket that it did not open");
  const nodes = nodesOf(root);
  const unsettledGroups = new Set(
    nodes.flatMap(unsettledWithin).flatMap((node) => (node.kind === "group" ? node.number : [])),
  );
  const regex = {
    source,
    root,
    groupCount: parser.groupCount,
    groupNames: parser.groupNames,
    unsettledGroups,
  };
  for (const node of nodes) if (node.kind === "reference") ensureSettled(regex, node.number);
  return regex;
}

export function ensureSettled(regex: Regex, group: number): void {
  if (regex.unsettledGroups.has(group))
    throw beyondSubset(regex, `group ${group}, which is inside a repeat, a lookaround or an atomic group,`);
}

/** A replacement as plain text and the numbers of groups. Undefined if Java would fail at the first match. */
export function parseReplacement(regex: Regex, replacement: string): (string | number)[] | undefined {
  const parts: (string | number)[] = [];
  for (const [written, escaped, digits, name] of replacement.matchAll(
    /\\(.)|\$(\d+)|\$\{(\w+)\}|[^\\$]+|./gsu,
  )) {
    if (written === "\\" || written === "$") return undefined;
    if (!written.startsWith("$")) {
      parts.push(escaped ?? written);
      continue;
    }
    const used = digits === undefined ? "" : takeGroupNumber(digits, regex.groupCount);
    const group = name === undefined ? Number(used) : regex.groupNames.get(name);
    if (group === undefined || group > regex.groupCount) return undefined;
    ensureSettled(regex, group);
    parts.push(group, digits?.slice(used.length) ?? "");
  }
  return parts;
}
