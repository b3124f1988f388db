// Sets of characters, as ranges of code points. RE2 and our own matcher both take them in this form.
import { getOrCreate } from "../../../base/collections";

/** Inclusive ranges, in order, which do not touch. */
export type CharacterSet = readonly (readonly [first: number, last: number])[];

const LAST_CODE_POINT = 0x10ffff;

export function union(...sets: readonly CharacterSet[]): CharacterSet {
  const merged: [number, number][] = [];
  for (const [first, last] of sets.flat().sort(([one], [other]) => one - other)) {
    const previous = merged.at(-1);
    if (previous !== undefined && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

export function complement(set: CharacterSet): CharacterSet {
  const starts = [0, ...set.map(([, last]) => last + 1)];
  return starts
    .map((first, at) => [first, (set[at]?.[0] ?? LAST_CODE_POINT + 1) - 1] as const)
    .filter(([first, last]) => first <= last);
}

export function intersection(left: CharacterSet, right: CharacterSet): CharacterSet {
  return complement(union(complement(left), complement(right)));
}

export function has(set: CharacterSet, codePoint: number): boolean {
  let [low, high] = [0, set.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((set[middle]?.[1] ?? 0) < codePoint) low = middle + 1;
    else high = middle;
  }
  return (set[low]?.[0] ?? Infinity) <= codePoint;
}

/** From text such as `a-z_`. */
function listed(text: string): CharacterSet {
  return union(
    Array.from(text.matchAll(/(.)(?:-(.))?/gs), ([, first = "", last = first]) => [
      first.charCodeAt(0),
      last.charCodeAt(0),
    ]),
  );
}

/** Java ignores the case of ASCII letters alone. */
export function inEitherCase(set: CharacterSet): CharacterSet {
  const moved = (letters: string, by: number): CharacterSet =>
    intersection(set, listed(letters)).map(([first, last]) => [first + by, last + by]);
  return union(set, moved("A-Z", 32), moved("a-z", -32));
}

export const LINE_ENDS = listed("\n\r\x85\u2028\u2029");

/** By the letter after the backslash. Its capital stands for the complement. */
export const SHORTHANDS = new Map([
  ["d", listed("0-9")],
  ["s", listed(" \t-\r")],
  ["w", listed("a-zA-Z0-9_")],
  ["h", listed(" \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000")],
  ["v", listed("\n-\r\x85\u2028\u2029")],
]);

const POSIX_CLASSES = new Map([
  ["Lower", "a-z"],
  ["Upper", "A-Z"],
  ["ASCII", "\0-\x7f"],
  ["Alpha", "a-zA-Z"],
  ["Digit", "0-9"],
  ["Alnum", "a-zA-Z0-9"],
  ["Punct", "!-/:-@[-`{-~"],
  ["Graph", "!-~"],
  ["Print", " -~"],
  ["Blank", " \t"],
  ["Cntrl", "\0-\x1f\x7f"],
  ["XDigit", "0-9a-fA-F"],
  ["Space", " \t-\r"],
]);

const CATEGORY = /^(?:Is)?(L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cfo])$/;
const SCRIPT = /^Is(Latin|Greek|Cyrillic|Han|Hiragana|Katakana|Hangul|Arabic|Hebrew|Thai|Devanagari)$/;
const properties = new Map<string, CharacterSet>();

function withProperty(property: string): CharacterSet {
  const pattern = new RegExp(`\\p{${property}}`, "u");
  const ranges: [number, number][] = [];
  for (let codePoint = 0; codePoint <= LAST_CODE_POINT; codePoint++) {
    if (!pattern.test(String.fromCodePoint(codePoint))) continue;
    const previous = ranges.at(-1);
    if (previous?.[1] === codePoint - 1) previous[1] = codePoint;
    else ranges.push([codePoint, codePoint]);
  }
  return ranges;
}

/** The set that `\p{name}` stands for, or undefined if it is not known to be Java's. */
export function namedSet(name: string, ignoresCase: boolean): CharacterSet | undefined {
  const ascii = POSIX_CLASSES.get(name);
  if (ascii !== undefined) return ignoresCase ? inEitherCase(listed(ascii)) : listed(ascii);
  const script = SCRIPT.exec(name)?.[1];
  const category = CATEGORY.exec(name)?.[1]?.replace(/^L[ult]$/, ignoresCase ? "LC" : "$&");
  const property = script === undefined ? category : `Script=${script}`;
  return property === undefined ? undefined : getOrCreate(properties, property, () => withProperty(property));
}
