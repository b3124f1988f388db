// Joining, measuring, trimming and cutting text. Most of these also take bytes.
import { commonType } from "../values/coercion";
import { errorSql, notSpark } from "../values/errors";
import { type Agreement, type Typed, converted, literalOf, typed, wholeNumberOf } from "../values/typed";
import { BINARY, INT, STRING, type SparkType, arrayOf, isNested, typeName } from "../values/types";
import { bind, lambda } from "../values/variables";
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

function byteCountSql({ sql, type }: Typed): string {
  return `${type.kind === "binary" ? "octet_length" : "strlen"}(${sql})`;
}

/** Text with as many bytes as characters is ASCII. */
export function isUnicodeSql(text: string): string {
  return `strlen(${text}) > length(${text})`;
}

/** Joins a list that holds no null. DuckDB's own function needs a constant separator. */
function joinedSql(list: string, separator: string): string {
  return bind(
    list,
    (items) =>
      `list_reduce(list_resize(${items}, greatest(length(${items}), 1), ''), ${lambda((left, right) => `${left} || ${separator} || ${right}`)})`,
  );
}

/** Unlike `greatest`, it keeps a null. */
function notNegative(count: string): string {
  return `CASE WHEN ${count} < 0 THEN 0 ELSE ${count} END`;
}

function sameUnlessNegative(count: Typed): Agreement {
  return (wholeNumberOf(count) ?? -1) < 0 ? undefined : "same";
}

/** A sum that overflows as Java's int does. */
function wrappedSum({ sql }: Typed, other: string): Typed {
  return converted(`((CAST(${sql} AS BIGINT) + ${other} + 2147483648) & 4294967295) - 2147483648`, INT);
}

function paddedBytes(
  isLeft: boolean,
  bytes: Uint8Array,
  length: number,
  filler: Uint8Array = Buffer.of(0),
): Uint8Array {
  const kept = bytes.subarray(0, Math.max(length, 0));
  if (kept.length >= length || filler.length === 0) return kept;
  const padding = Buffer.alloc(length - kept.length, filler);
  return Buffer.concat(isLeft ? [padding, kept] : [kept, padding]);
}

function pad(call: Call, value: Typed, length: Typed, ...rest: Typed[]): Typed {
  const { name } = call;
  if (value.type.kind === "binary")
    return call.native(
      { name, gives: BINARY, compute: paddedBytes.bind(null, name === "lpad") },
      value,
      length,
      ...rest,
    );
  const [filler = literalOf(" ")] = rest;
  const padded = `${name}(${value.sql}, ${length.sql}, ${filler.sql})`;
  if (typeof filler.literal === "string" && filler.literal !== "") return typed(padded, STRING, "same");
  // With nothing to pad with, Spark only cuts, and DuckDB fails.
  return typed(
    `CASE WHEN ${filler.sql} = '' THEN left(${value.sql}, ${notNegative(length.sql)}) ELSE ${padded} END`,
    STRING,
  );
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
  octet_length: {
    takes: "string|binary",
    translate: (_, value) => converted(byteCountSql(value), INT, "same"),
  },
  bit_length: {
    takes: "string|binary",
    translate: (_, value) => converted(`8 * ${byteCountSql(value)}`, INT),
  },
  "trim, ltrim, rtrim": trim,
  btrim: sqlFunction("string, string?", STRING, (text, characters = "' '") => `trim(${text}, ${characters})`),
  left: {
    takes: "string|binary, int",
    translate: (_, value, count) => substring(value, literalOf("1", INT), count),
  },
  right: {
    takes: "string, int",
    translate: (_, text, count) =>
      converted(`right(${text.sql}, ${notNegative(count.sql)})`, STRING, sameUnlessNegative(count)),
  },
  overlay: {
    takes: "string|binary, string|binary, int, int?",
    coerce(_, value, replacement) {
      if ((value.type.kind === "binary") === (replacement.type.kind === "binary")) return [];
      throw notSpark("overlay cannot mix text with bytes.", "CAST one of them.");
    },
    translate(_, value, replacement, position, count = literalOf("-1", INT)) {
      const replaced = `CASE WHEN ${count.sql} < 0 THEN ${lengthSql(replacement)} ELSE ${count.sql} END`;
      const before = substring(value, literalOf("1", INT), wrappedSum(position, "-1"));
      const after = substring(value, wrappedSum(position, replaced));
      return typed(`${before.sql} || ${replacement.sql} || ${after.sql}`, value.type);
    },
  },
  "lpad, rpad": {
    takes: "any, int, any?",
    coerce(call, value, _, filler?: Typed) {
      const given = [value, filler ?? value];
      if (given.some(({ type }) => isNested(type))) throw notSpark(`${call.name} pads only text and bytes.`);
      const type = given.every((each) => each.type.kind === "binary") ? BINARY : STRING;
      return [type, INT, type];
    },
    translate: pad,
  },
  repeat: sqlFunction("string, int", STRING, (text, count) => `repeat(${text}, ${count})`, "same"),
  space: sqlFunction("int", STRING, (count) => `repeat(' ', ${count})`),
  reverse: {
    takes: "string|array",
    translate(_, { sql, type }) {
      if (type.kind === "array") return converted(`list_reverse(${sql})`, type);
      // DuckDB keeps a letter and its accents together, and Spark does not.
      const byCharacter = `list_aggregate(list_reverse(string_split(${sql}, '')), 'string_agg', '')`;
      return typed(`CASE WHEN ${isUnicodeSql(sql)} THEN ${byCharacter} ELSE reverse(${sql}) END`, STRING);
    },
  },
  concat_ws: {
    takes: "string, string|array...",
    coerce: (_, ...args) =>
      args.map(({ type }) =>
        type.kind === "array" && !isNested(type.element) ? arrayOf(STRING) : undefined,
      ),
    translate(_, separator, ...parts) {
      if (parts.some(({ type }) => type.kind === "array" && isNested(type.element)))
        throw notSpark("concat_ws takes text, and arrays of text.");
      if (parts.length > 0 && parts.every(({ type }) => type.kind === "string"))
        return converted(
          `concat_ws(${[separator, ...parts].map(({ sql }) => sql).join(", ")})`,
          STRING,
          "same",
        );
      const lists = parts.map(({ sql, type }) => (type.kind === "array" ? sql : `[${sql}]`));
      const present = `list_filter(list_concat(${["CAST([] AS VARCHAR[])", ...lists].join(", ")}), ${lambda((item) => `${item} IS NOT NULL`)})`;
      return typed(
        `CASE WHEN ${separator.sql} IS NOT NULL THEN ${joinedSql(present, separator.sql)} END`,
        STRING,
      );
    },
  },
  elt: {
    takes: "int, string|binary, string|binary...",
    isLazy: true,
    coerce: (_, _index, ...choices) => [INT, ...choices.map(() => joinedType(choices))],
    translate(_, index, ...choices) {
      const choose = (at: string): string => {
        const arms = choices.map(({ sql }, place) => `WHEN ${at} = ${place + 1} THEN ${sql}`);
        const outside = errorSql(
          "elt has no choice numbered {}.",
          `Give a number from 1 to ${choices.length}.`,
          at,
        );
        return `CASE ${arms.join(" ")} WHEN ${at} IS NOT NULL THEN ${outside} END`;
      };
      return typed(bind(index.sql, choose), joinedType(choices));
    },
  },
  "substring, substr": {
    takes: "string|binary, int, int?",
    translate: (_, value, position, count?: Typed) => substring(value, position, count),
  },
};
