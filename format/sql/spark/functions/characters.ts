// Functions that look at text character by character.
import { notSpark, untranslated } from "../values/errors";
import { literalOf, typed } from "../values/typed";
import { BOOLEAN, INT, STRING } from "../values/types";
import { type Functions, nativeFunction, sqlFunction } from "./definition";

/** With a threshold, a greater distance gives -1. DuckDB's function counts bytes. */
function levenshtein(
  left: string | null,
  right: string | null,
  threshold: number | null = Infinity,
): number | null {
  if (left === null || right === null) return null;
  // Spark's compiled code and its interpreter disagree here.
  if (threshold === null) throw untranslated("levenshtein with a null threshold");
  const others = Array.from(right);
  const row = Array.from({ length: others.length + 1 }, (_, at) => at);
  for (const character of left) {
    let diagonal = row[0] ?? 0;
    row[0] = diagonal + 1;
    for (let at = 0; at < others.length; at++) {
      const above = row[at + 1] ?? 0;
      row[at + 1] = Math.min(above + 1, (row[at] ?? 0) + 1, diagonal + Number(character !== others[at]));
      diagonal = above;
    }
  }
  const distance = row.at(-1) ?? 0;
  return distance > threshold ? -1 : distance;
}

const SOUNDS = ["BFPV", "CGJKQSXZ", "DT", "L", "MN", "R"];

/** Text that does not start with an ASCII letter is left as it is. */
function soundex(text: string): string {
  if (!/^[A-Za-z]/.test(text)) return text;
  const [first = "", ...rest] = text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
  const soundOf = (letter: string): number => SOUNDS.findIndex((letters) => letters.includes(letter)) + 1;
  // Equal sounds count once, even across an H or a W.
  const sounds = [first, ...rest.filter((letter) => !"HW".includes(letter))].map(soundOf);
  const digits = sounds.filter((sound, at) => at > 0 && sound > 0 && sound !== sounds[at - 1]);
  return (first + digits.join("")).padEnd(4, "0").slice(0, 4);
}

const MASKED_KINDS = [/\p{Lu}/u, /\p{Ll}/u, /\p{Nd}/u, /./s];
const DEFAULT_MASKS = ["X", "x", "n", null];

/** Spark masks each UTF-16 unit, so an emoji counts as two other characters. A null mask keeps its characters. */
function mask(text: string | null, ...masks: (string | null)[]): string | null {
  return (
    text?.replace(/./gs, (unit) => masks[MASKED_KINDS.findIndex((kind) => kind.test(unit))] ?? unit) ?? null
  );
}

/** Each script's digits are ten characters in a row. */
function digitValue(digit: string): number {
  let zero = digit.charCodeAt(0);
  while (/\p{Nd}/u.test(String.fromCharCode(zero - 1))) zero--;
  return digit.charCodeAt(0) - zero;
}

function passesLuhnCheck(text: string): boolean {
  const digits = text.split("").reverse();
  if (text === "" || !digits.every((digit) => /\p{Nd}/u.test(digit))) return false;
  const weighted = digits.map((digit, at) => digitValue(digit) * (1 + (at % 2)));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

export const CHARACTERS: Functions = {
  ascii: sqlFunction("string", INT, (text) => `ascii(${text})`, "same"),
  "chr, char": sqlFunction(
    "long",
    STRING,
    (code) => `CASE WHEN ${code} < 0 THEN '' ELSE chr(CAST(${code} % 256 AS INTEGER)) END`,
  ),
  levenshtein: {
    takes: "string, string, int?",
    translate: (call, ...args) =>
      call.native({ name: "levenshtein", gives: INT, takesNulls: true, compute: levenshtein }, ...args),
  },
  soundex: nativeFunction("string", STRING, soundex),
  luhn_check: nativeFunction("string", BOOLEAN, passesLuhnCheck),
  quote: sqlFunction("string", STRING, (text) => `'''' || replace(${text}, '''', '\\''') || ''''`),
  mask: {
    takes: "string, string!?, string!?, string!?, string!?",
    translate(call, text, ...given) {
      if (given.some(({ literal }) => typeof literal === "string" && literal.length !== 1))
        throw notSpark("Each mask must be one character, or null.");
      const masks = DEFAULT_MASKS.map((standard, at) => given[at] ?? literalOf(standard));
      return call.native({ name: "mask", gives: STRING, takesNulls: true, compute: mask }, text, ...masks);
    },
  },
  uuid: { takes: "", translate: () => typed("CAST(uuid() AS VARCHAR)", STRING, "same") },
};
