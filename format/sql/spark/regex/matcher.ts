// Matches as Java does, where RE2 cannot. JavaScript's own engine treats groups differently, and cannot be stopped.
import { LINE_ENDS, type CharacterSet, has } from "./character-sets";
import { beyondSubset } from "./escapes";
import { type Anchor, type Regex, type RegexNode, type Repeat, lengthsOf } from "./tree";

/** Backtracking can take exponential time, so one text is given some milliseconds' worth of steps. */
const BASE_STEPS = 500_000;
const STEPS_PER_CHARACTER = 100;

/** Positions count UTF-16 units, as Java's do. */
export interface Match {
  readonly start: number;
  readonly end: number;
  /** By number. The first is the whole match. */
  readonly groups: readonly (string | undefined)[];
}

interface Search {
  readonly regex: Regex;
  readonly text: string;
  groups: (string | undefined)[];
  stepsLeft: number;
}

/** Whether the rest of the pattern matches from this position. */
type Rest = (at: number) => boolean;

function spend(search: Search, steps = 1): void {
  search.stepsLeft -= steps;
  if (search.stepsLeft < 0) throw beyondSubset(search.regex, "so much backtracking");
}

/** The position after one character of the set, or -1. */
function after({ text }: Search, set: CharacterSet, at: number): number {
  const codePoint = text.codePointAt(at);
  return codePoint !== undefined && has(set, codePoint) ? at + (codePoint > 0xffff ? 2 : 1) : -1;
}

/** As in Java 17, a word has the letters and digits of any script, and the accents that follow them. */
function isInWord(search: Search, at: number): boolean {
  const { text } = search;
  let base = at;
  for (; /\p{Mn}/u.test(text.charAt(base)); base--) spend(search);
  const pair = (text.codePointAt(base - 1) ?? 0) > 0xffff ? base - 1 : base;
  const character = String.fromCodePoint(text.codePointAt(pair) ?? 0);
  if (character.length > 1 && /[\p{L}\p{Nd}\p{Mn}]/u.test(character))
    throw beyondSubset(search.regex, `\\b beside ${character}`);
  return /[\p{L}\p{Nd}]/u.test(character) || text[at] === "_";
}

function isAt(search: Search, anchor: Anchor, at: number): boolean {
  const { text } = search;
  const isEnd = at === text.length;
  const breaksLine = (index: number): boolean => has(LINE_ENDS, text.codePointAt(index) ?? 0);
  const isInsideBreak = text[at - 1] === "\r" && text[at] === "\n";
  switch (anchor) {
    case "start":
      return at === 0;
    case "end":
      return isEnd;
    case "line-start":
      return !isEnd && (at === 0 || (breaksLine(at - 1) && !isInsideBreak));
    case "line-end":
      return isEnd || (breaksLine(at) && !isInsideBreak);
    case "final-line-end":
      return (
        isEnd || (isAt(search, "line-end", at) && at + (text.startsWith("\r\n", at) ? 2 : 1) === text.length)
      );
    case "boundary":
      return isInWord(search, at - 1) !== isInWord(search, at);
    case "no-boundary":
      // Whether Java tries the middle of such a character depends on the rest of the pattern.
      if ((text.codePointAt(at) ?? 0) > 0xffff)
        throw beyondSubset(search.regex, "\\B beside an emoji or a rare character");
      return !isAt(search, "boundary", at);
  }
}

/** A loop, since a call for each character would overflow the stack on long text. */
function matchRun(
  search: Search,
  { least, most, isLazy }: Repeat,
  set: CharacterSet,
  from: number,
  rest: Rest,
): boolean {
  const ends: number[] = [];
  for (let at = from, count = 0; at >= 0 && count <= most; at = after(search, set, at), count++) {
    spend(search);
    if (count < least) continue;
    if (!isLazy) ends.push(at);
    else if (rest(at)) return true;
  }
  return ends.reverse().some(rest);
}

function matchRepeat(search: Search, node: Repeat, count: number, at: number, rest: Rest): boolean {
  // A round that matches nothing is the last.
  const again = (): boolean =>
    count < node.most &&
    matchNode(search, node.body, at, (end) =>
      end === at ? rest(end) : matchRepeat(search, node, count + 1, end, rest),
    );
  if (count < node.least) return again();
  return node.isLazy ? rest(at) || again() : again() || rest(at);
}

function matchesBehind(search: Search, body: RegexNode, at: number): boolean {
  const [least, most] = lengthsOf(body);
  spend(search, search.regex.source.length >> 3);
  for (let from = at - least; from >= Math.max(0, at - most); from--)
    if (matchNode(search, body, from, (end) => end === at)) return true;
  return false;
}

/** Where the node's first match ends, or -1. */
function firstEnd(search: Search, node: RegexNode, at: number): number {
  let found = -1;
  matchNode(search, node, at, (end) => (found = end) >= 0);
  return found;
}

function matchNode(search: Search, node: RegexNode, at: number, rest: Rest): boolean {
  spend(search);
  switch (node.kind) {
    case "set":
    case "atomic": {
      const end = node.kind === "set" ? after(search, node.set, at) : firstEnd(search, node.body, at);
      return end >= 0 && rest(end);
    }
    case "anchor":
      return isAt(search, node.anchor, at) && rest(at);
    case "sequence": {
      const from = (index: number, start: number): boolean => {
        const part = node.parts[index];
        return part === undefined
          ? rest(start)
          : matchNode(search, part, start, (end) => from(index + 1, end));
      };
      return from(0, at);
    }
    case "choice":
      return node.parts.some((part) => matchNode(search, part, at, rest));
    case "repeat":
      return node.body.kind === "set"
        ? matchRun(search, node, node.body.set, at, rest)
        : matchRepeat(search, node, 0, at, rest);
    case "group":
      return matchNode(search, node.body, at, (end) => {
        const earlier = search.groups[node.number];
        search.groups[node.number] = search.text.slice(at, end);
        if (rest(end)) return true;
        search.groups[node.number] = earlier;
        return false;
      });
    case "ahead":
      return firstEnd(search, node.body, at) >= 0 !== node.isNegated && rest(at);
    case "behind":
      return matchesBehind(search, node.body, at) !== node.isNegated && rest(at);
    case "reference": {
      const group = search.groups[node.number];
      spend(search, (group?.length ?? 0) >> 4);
      return group !== undefined && search.text.startsWith(group, at) && rest(at + group.length);
    }
  }
}

/** Each match in turn. After an empty one, Java moves on by one unit, even into the middle of a character. */
export function* matchesOf(regex: Regex, text: string): Generator<Match, undefined> {
  const search: Search = {
    regex,
    text,
    groups: [],
    stepsLeft: BASE_STEPS + STEPS_PER_CHARACTER * text.length,
  };
  try {
    for (let start = 0; start <= text.length;) {
      search.groups = [];
      const end = firstEnd(search, regex.root, start);
      if (end >= 0) yield { start, end, groups: [text.slice(start, end), ...search.groups.slice(1)] };
      start = end < 0 ? start + ((text.codePointAt(start) ?? 0) > 0xffff ? 2 : 1) : Math.max(end, start + 1);
    }
  } catch (error) {
    throw error instanceof RangeError ? beyondSubset(regex, "so many rounds of a group") : error;
  }
}
