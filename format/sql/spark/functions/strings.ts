// Joining, measuring, trimming and cutting text. Most of these also take bytes.
import { commonType } from "../values/coercion";
import { notSpark } from "../values/errors";
import { type Typed, converted, literalOf, wholeNumberOf } from "../values/typed";
import { BINARY, INT, STRING, type SparkType, isNested, typeName } from "../values/types";
import { bind } from "../values/variables";
import { type Call, type Functions, type SparkFunction, sqlFunction } from "./definition";

const MAX_INT = 2 ** 31 - 1;

function joinedType(args: readonly Typed[]): SparkType {
  const types = args.map(({ type }) => type);
  if (types.length > 0 && types.every(({ kind }) => kind === "array")) return commonType("concat", types);
  if (types.length > 0 && types.every(({ kind }) => kind === "binary")) return BINARY;
  const nested = types.find(isNested);
  if (nested === undefined) return STRING;
  throw notSpark(`concat cannot join ${typeName(nested)} with these. It takes all text, or all arrays.`);
}

const concat: SparkFunction = {
  takes: "any...",
  coerce: (_, ...args) => args.map(() => joinedType(args)),
  translate({ name }, ...args) {
    const [type, sqls] = [joinedType(args), args.map(({ sql }) => sql)];
    if (args.length === 0) return literalOf("");
    // DuckDB's concat skips nulls, and its operator does not.
    if (type.kind !== "array") return converted(sqls.join(" || "), type, name === "||" ? "same" : undefined);
    const present = sqls.map((sql) => `${sql} IS NOT NULL`).join(" AND ");
    return converted(`CASE WHEN ${present} THEN list_concat(${sqls.join(", ")}) END`, type);
  },
};

function lengthSql({ sql, type }: Typed): string {
  return `${type.kind === "binary" ? "octet_length" : "length"}(${sql})`;
}

/** A position counts from 1, or back from the end if it is negative. What lies outside the value is dropped. */
function substring(value: Typed, position: Typed, count = literalOf(String(MAX_INT), INT)): Typed {
  const [from = 0, length = -1] = [wholeNumberOf(position), wholeNumberOf(count)];
  if (value.type.kind === "string" && from > 0 && length >= 0)
    return converted(`substring(${value.sql}, ${from}, ${length})`, STRING, "same");
  const at = `CAST(${position.sql} AS BIGINT)`;
  const skipped = `(CASE WHEN ${at} > 0 THEN ${at} - 1 WHEN ${at} < 0 THEN ${lengthSql(value)} + ${at} WHEN ${at} = 0 THEN 0 END)`;
  const slice = (start: string): string =>
    `CASE WHEN ${start} + ${count.sql} IS NOT NULL THEN array_slice(${value.sql}, greatest(${start}, 0) + 1, greatest(${start} + ${count.sql}, 0)) END`;
  return converted(bind(skipped, slice), value.type);
}

/** The characters come first, if they are given. By default only spaces go, and DuckDB would remove other blanks too. */
const trim: SparkFunction = {
  takes: "string, string?",
  translate: ({ name }: Call, first, second?: Typed) =>
    converted(`${name}(${(second ?? first).sql}, ${second === undefined ? "' '" : first.sql})`, STRING),
};

export const STRINGS: Functions = {
  "concat, ||": concat,
  "length, len, char_length, character_length": {
    takes: "string|binary",
    translate: (_, value) => converted(lengthSql(value), INT, "same"),
  },
  "trim, ltrim, rtrim": trim,
  btrim: sqlFunction("string, string?", STRING, (text, characters = "' '") => `trim(${text}, ${characters})`),
  "substring, substr": {
    takes: "string|binary, int, int?",
    translate: (_, value, position, count?: Typed) => substring(value, position, count),
  },
};
