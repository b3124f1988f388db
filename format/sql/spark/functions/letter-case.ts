// Upper and lower case. Spark uses Unicode's full mappings, so ß becomes SS, where DuckDB maps letter for letter.
import { untranslated } from "../values/errors";
import { type Environment, type Typed, typed } from "../values/typed";
import { STRING } from "../values/types";
import { type Functions, type SparkFunction, nativeFunction } from "./definition";
import { isUnicodeSql } from "./strings";

/** Letters that gained a case in Unicode 16 or 17, so that their mapping depends on the release of Node.js. */
const NEW_LETTERS =
  /[\u019b\u0264\u1c89\u1c8a\ua7cb-\ua7cf\ua7d2-\ua7d5\ua7da-\ua7dc\u{10d50}-\u{10d85}\u{16ea0}-\u{16ed3}]/u;

function settledText(text: string): string {
  const letter = NEW_LETTERS.exec(text)?.[0];
  if (letter !== undefined) throw untranslated(`the case of the letter ${letter}`);
  return text;
}

export function lowerCase(text: string): string {
  return settledText(text).toLowerCase();
}

function upperCase(text: string): string {
  return settledText(text).toUpperCase();
}

/** JavaScript has no title case. It is the upper case, but for these pairs of letters, ligatures and some Greek. */
const DIGRAPHS = ["Ǆǅǆ", "Ǉǈǉ", "Ǌǋǌ", "Ǳǲǳ"];

function titleCase(letter: string): string {
  if (!/\p{Changes_When_Titlecased}/u.test(letter)) return letter;
  const [first = "", ...rest] = letter.toUpperCase();
  if (rest.length > 0 && /[ŉ\p{Script=Greek}]/u.test(letter))
    throw untranslated(`the title case of ${letter}`);
  return DIGRAPHS.find((cases) => cases.includes(letter))?.[1] ?? first + rest.join("").toLowerCase();
}

/** Only a space starts a word. */
function initcap(text: string): string {
  return text.replace(/[^ ]+/g, (word) => {
    const [first = ""] = word;
    return titleCase(first) + lowerCase(word).slice(first.toLowerCase().length);
  });
}

export function inCase(environment: Environment, name: "upper" | "lower", text: Typed): Typed {
  const compute = name === "upper" ? upperCase : lowerCase;
  const unicode = environment.native({ name, gives: STRING, compute }, text).sql;
  return typed(`(CASE WHEN ${isUnicodeSql(text.sql)} THEN ${unicode} ELSE ${name}(${text.sql}) END)`, STRING);
}

function caseFunction(name: "upper" | "lower"): SparkFunction {
  return { takes: "string", translate: (call, text) => inCase(call, name, text) };
}

export const LETTER_CASE: Functions = {
  "upper, ucase": caseFunction("upper"),
  "lower, lcase": caseFunction("lower"),
  initcap: nativeFunction("string", STRING, initcap),
};
