// Finding and replacing plain text, which has no pattern.
import { errorSql, untranslatedSql } from "../values/errors";
import { type Typed, converted, typed } from "../values/typed";
import { BINARY, BOOLEAN, INT, STRING } from "../values/types";
import { asBuffer } from "../../../model/value";
import { type Functions, type SparkFunction, nativeFunction, sqlFunction } from "./definition";

/** `inText` is DuckDB's function, which prunes files if it can. */
function containment(inText: string, inBytes: (whole: Buffer, part: Uint8Array) => boolean): SparkFunction {
  return {
    takes: "string|binary, string|binary",
    folds: true,
    coerce: (_, ...args) =>
      args.map(() => (args.every(({ type }) => type.kind === "binary") ? BINARY : STRING)),
    translate(call, whole, part) {
      if (whole.type.kind === "string") return typed(`${inText}(${whole.sql}, ${part.sql})`, BOOLEAN, "same");
      const compute = (bytes: Uint8Array, sought: Uint8Array): boolean => inBytes(asBuffer(bytes), sought);
      return call.native({ name: call.name, gives: BOOLEAN, compute }, whole, part);
    },
  };
}

/** Empty text is found at 1, wherever the search starts. */
function locate(part: string, text: string, start?: string): string {
  if (start === undefined) return `instr(${text}, ${part})`;
  const found = `coalesce(nullif(instr(substring(${text}, ${start}), ${part}), 0) + ${start} - 1, 0)`;
  return `CASE WHEN ${start} IS NULL THEN 0 WHEN ${part} IS NULL OR ${text} IS NULL THEN NULL WHEN ${start} < 1 THEN 0 WHEN ${part} = '' THEN 1 ELSE ${found} END`;
}

/** Matches of the delimiter may overlap. */
function substringIndex(text: string, delimiter: string, count: number): string {
  if (delimiter === "" || count === 0) return "";
  let at = count > 0 ? -1 : text.length;
  for (let found = 0; found < Math.abs(count); found++) {
    at = count > 0 ? text.indexOf(delimiter, at + 1) : at === 0 ? -1 : text.lastIndexOf(delimiter, at - 1);
    if (at < 0) return text;
  }
  return count > 0 ? text.slice(0, at) : text.slice(at + delimiter.length);
}

function splitPart(text: string, delimiter: string, part: string): string {
  const noPart = errorSql("split_part has no part {}.", "Count from 1, or back from -1.", part);
  const parts = `CASE WHEN ${delimiter} = '' THEN [${text}] ELSE string_split(${text}, ${delimiter}) END`;
  return `CASE WHEN ${text} IS NULL OR ${delimiter} IS NULL OR ${part} IS NULL THEN NULL WHEN ${part} IN (0, -2147483648) THEN ${noPart} ELSE coalesce(list_extract(${parts}, ${part}), '') END`;
}

function translate(text: Typed, from: Typed, to: Typed): Typed {
  const sql = `translate(${text.sql}, ${from.sql}, ${to.sql})`;
  if (to.literal?.includes("\0") === false) return typed(sql, STRING, "same");
  // Spark takes a NUL to mean that the character is removed.
  const refusal = untranslatedSql("translate to a NUL character");
  return typed(`CASE WHEN contains(${to.sql}, chr(0)) THEN ${refusal} ELSE ${sql} END`, STRING);
}

export const TEXT_SEARCH: Functions = {
  contains: containment("contains", (whole, part) => whole.indexOf(part) >= 0),
  startswith: containment("starts_with", (whole, part) => whole.subarray(0, part.length).equals(part)),
  endswith: containment("ends_with", (whole, part) =>
    whole.subarray(whole.length - part.length).equals(part),
  ),
  instr: sqlFunction("string, string", INT, (text, part) => `instr(${text}, ${part})`, "same"),
  "locate, position": sqlFunction("string, string, int?", INT, locate),
  find_in_set: {
    takes: "string, string",
    translate(_, item, list) {
      const position = `list_position(string_split(${list.sql}, ','), ${item.sql})`;
      return converted(
        `CASE WHEN ${item.sql} IS NOT NULL AND ${list.sql} IS NOT NULL THEN coalesce(${position}, 0) END`,
        INT,
      );
    },
  },
  replace: sqlFunction(
    "string, string, string?",
    STRING,
    (text, from, to = "''") => `replace(${text}, ${from}, ${to})`,
    "same",
  ),
  translate: { takes: "string, string, string", translate: (_, text, from, to) => translate(text, from, to) },
  substring_index: nativeFunction("string, string, int", STRING, substringIndex),
  split_part: sqlFunction("string, string, int", STRING, splitPart),
};
