// Upper and lower case. Spark uses Unicode's full mappings, so ß becomes SS, where DuckDB maps letter for letter.
import { untranslated } from "../values/errors";
import { type Environment, type Typed, typed } from "../values/typed";
import { STRING } from "../values/types";
import type { Functions, SparkFunction } from "./definition";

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

export function inCase(environment: Environment, name: "upper" | "lower", text: Typed): Typed {
  const compute = name === "upper" ? upperCase : lowerCase;
  const unicode = environment.native({ name, gives: STRING, compute }, text).sql;
  // Text with as many bytes as characters is ASCII.
  return typed(
    `(CASE WHEN strlen(${text.sql}) > length(${text.sql}) THEN ${unicode} ELSE ${name}(${text.sql}) END)`,
    STRING,
  );
}

function caseFunction(name: "upper" | "lower"): SparkFunction {
  return { takes: "string", translate: (call, text) => inCase(call, name, text) };
}

export const LETTER_CASE: Functions = {
  "upper, ucase": caseFunction("upper"),
  "lower, lcase": caseFunction("lower"),
};
