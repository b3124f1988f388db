// Reads the parts of a Java pattern that stand for one character: escapes, and classes in square brackets.
import type { TableError } from "../../../base/errors";
import { notSpark, untranslated } from "../values/errors";
import {
  type CharacterSet,
  SHORTHANDS,
  complement,
  inEitherCase,
  intersection,
  namedSet,
  union,
} from "./character-sets";

export interface Cursor {
  readonly source: string;
  /** What is still to be read. */
  rest: string;
  /** The letters of the flags that are on. */
  flags: string;
  depth: number;
}

const MOST_NESTING = 50;

/** Moves past `pattern`, which must start with `^`, if the rest starts with it. */
export function take(cursor: Cursor, pattern: RegExp): (string | undefined)[] | undefined {
  const match = pattern.exec(cursor.rest) ?? undefined;
  cursor.rest = cursor.rest.slice(match?.[0].length ?? 0);
  return match;
}

export function malformed({ source }: Cursor, problem: string): TableError {
  return notSpark(
    `The regular expression ${source.slice(0, 80)} ${problem}.`,
    "Correct it. In Spark's strings, write a backslash twice, or use r'…'.",
  );
}

export function beyondSubset({ source }: Pick<Cursor, "source">, what: string): TableError {
  return untranslated(`${what} in the regular expression ${source.slice(0, 80)}`);
}

export function nested<Result>(cursor: Cursor, read: () => Result): Result {
  if (++cursor.depth > MOST_NESTING)
    throw beyondSubset(cursor, `more than ${MOST_NESTING} levels of brackets`);
  const result = read();
  cursor.depth--;
  return result;
}

const CONTROLS = new Map(Object.entries({ t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 }));

/** One character, written plainly or as an escape. */
function readCodePoint(cursor: Cursor): number {
  const [, octal, ...hex] =
    take(cursor, /^\\(?:0([0-3][0-7]{2}|[0-7]{1,2})|x([\da-fA-F]{2})|x\{([\da-fA-F]+)\}|u([\da-fA-F]{4}))/) ??
    [];
  if (octal !== undefined) return parseInt(octal, 8);
  if (hex.length > 0) {
    const codePoint = parseInt(hex.join(""), 16);
    if (codePoint > 0x10ffff || (codePoint >= 0xd800 && codePoint <= 0xdfff))
      throw beyondSubset(cursor, "a code that is no whole character");
    return codePoint;
  }
  const [, backslash, character = ""] = take(cursor, /^(\\?)(.?)/su) ?? [];
  if (character === "") throw malformed(cursor, "ends too soon");
  const control = backslash === "" ? undefined : CONTROLS.get(character);
  if (backslash !== "" && control === undefined && /[A-Za-z\d]/.test(character))
    throw beyondSubset(cursor, `\\${character}`);
  return control ?? character.codePointAt(0) ?? 0;
}

/** An escape such as `\d` or `\p{L}`, if one is next. */
function acceptNamedSet(cursor: Cursor): CharacterSet | undefined {
  const [written, shorthand, mark, long, short] =
    take(cursor, /^\\(?:([dswhv])|(p)(?:\{([^}]*)\}|(.)))/i) ?? [];
  if (written === undefined) return undefined;
  const set =
    SHORTHANDS.get(shorthand?.toLowerCase() ?? "") ??
    namedSet(long ?? short ?? "", cursor.flags.includes("i"));
  // Before a hyphen, Java takes \v for one character.
  if (set === undefined || (shorthand === "v" && cursor.rest.startsWith("-")))
    throw beyondSubset(cursor, written);
  return /[A-Z]/.test(shorthand ?? mark ?? "") ? complement(set) : set;
}

function rangeOf({ flags }: Cursor, first: number, last = first): CharacterSet {
  return flags.includes("i") ? inEitherCase([[first, last]]) : [[first, last]];
}

function readClassItem(cursor: Cursor): CharacterSet {
  const set = cursor.rest.startsWith("[") ? readSet(cursor) : acceptNamedSet(cursor);
  if (set !== undefined) return set;
  const first = readCodePoint(cursor);
  const last = take(cursor, /^-(?![[\]])/) === undefined ? first : readCodePoint(cursor);
  if (last < first) throw malformed(cursor, "has a range that runs backwards");
  return rangeOf(cursor, first, last);
}

/** After the opening bracket. A closing one that comes first is a plain character. */
function readClass(cursor: Cursor): CharacterSet {
  const isNegated = take(cursor, /^\^/) !== undefined;
  const items: CharacterSet[] = [];
  do {
    if (cursor.rest.startsWith("&&")) throw beyondSubset(cursor, "this use of &&");
    items.push(readClassItem(cursor));
  } while (!/^(\]|&&\[)/.test(cursor.rest));
  let set = union(...items);
  // Only the usual form of an intersection is read, as in [a-z&&[^aeiou]]. Java's releases differ on others.
  if (take(cursor, /^&&/) !== undefined) set = intersection(set, readSet(cursor));
  if (take(cursor, /^\]/) === undefined) throw beyondSubset(cursor, "this use of &&");
  return isNegated ? complement(set) : set;
}

export function readSet(cursor: Cursor): CharacterSet {
  if (take(cursor, /^\[/) !== undefined) return nested(cursor, () => readClass(cursor));
  return acceptNamedSet(cursor) ?? rangeOf(cursor, readCodePoint(cursor));
}
