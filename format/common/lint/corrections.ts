// Corrects a misspelt word of a closed vocabulary, such as a type's name. A repair commits these, so none is a guess.
import { isWithinEdits } from "../../base/spelling";
import type { Located } from "../../codec/json/node";
import { type Fix, quoted } from "../../model/finding";

const withoutSeparators = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, "");

/** A width, a version, a unit of time or a sign, as in `int8`, `timestamp_ms` or `ulong`, is meant and is no slip. */
const IS_DELIBERATE = /\d|_[mu]?s$|^u(byte|short|int|long)/i;

/** `ntz` says the opposite of `tz` and `ltz`, though they are one letter apart. */
const zoneOf = (word: string): string | undefined => /n?tz/.exec(word)?.[0];

function isOneSlip(word: string, known: string): boolean {
  if (zoneOf(word) !== undefined && zoneOf(word) !== zoneOf(known)) return false;
  const at = Array.from(word).findIndex((letter, index) => letter !== known[index]);
  const swapped = word.slice(0, at) + word.charAt(at + 1) + word.charAt(at) + word.slice(at + 2);
  return isWithinEdits(word, known, 1) || swapped === known;
}

/**
 * The one known word that `word` can stand for: it differs only in case and separators, or by one letter that is
 * added, lost, wrong or swapped. Undefined if there is none, or more than one.
 */
export function certainSpelling(word: string, vocabulary: readonly string[]): string | undefined {
  const bare = withoutSeparators(word);
  const same = vocabulary.filter((known) => withoutSeparators(known) === bare);
  const near = (known: string): boolean => isOneSlip(bare, withoutSeparators(known));
  const matches = same.length > 0 || IS_DELIBERATE.test(word) ? same : vocabulary.filter(near);
  return matches.length === 1 ? matches[0] : undefined;
}

/** As `certainSpelling`, for a word with parameters: `bukcet(16)` gives `bucket` and `[16]`. */
export function withParameters(
  word: string,
  vocabulary: readonly string[],
): { readonly name: string; readonly numbers: readonly string[] } | undefined {
  const [, head = "", numbers = ""] = /^(\D+?)\s*[([]\s*(\d+(?:\s*,\s*\d+)?)\s*[)\]]?$/.exec(word) ?? [];
  const name = certainSpelling(head, vocabulary);
  return name === undefined ? undefined : { name, numbers: numbers.split(/\s*,\s*/) };
}

/** `written` is a JSON string, with its quotes in its span. */
export function correctionFix(written: Located<string>, meant: string | undefined): Fix | undefined {
  if (meant === undefined) return undefined;
  const { start, end } = written.span;
  return {
    title: `Change ${quoted(written.value)} to ${quoted(meant)}`,
    // The quotes stay, since inside a Delta schema they are escaped.
    changes: [{ span: { start: start + 1, end: end - 1 }, text: meant }],
    corrects: written.value,
  };
}
