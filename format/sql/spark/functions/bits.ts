// Operators and functions on the bits of integers.
import { invalid } from "../../../base/errors";
import { commonType } from "../values/coercion";
import { errorSql, notSpark } from "../values/errors";
import { type Agreement, converted } from "../values/typed";
import { INT, STRING, type SparkType, isIntegral, typeName } from "../values/types";
import { type Functions, type SparkFunction, nativeFunction, sqlFunction } from "./definition";

function widthOf({ kind }: SparkType): bigint {
  return kind === "long" ? 64n : kind === "int" ? 32n : kind === "short" ? 16n : 8n;
}

/** The low bits of a HUGEINT, read as an integer of the type. */
export function wrapped(sql: string, type: SparkType): string {
  const half = 2n ** (widthOf(type) - 1n);
  return `(((${sql} + ${half}) & ${2n * half - 1n}) - ${half})`;
}

function bitwise(template: (one: string, other: string) => string, inDuckDb: Agreement): SparkFunction {
  return {
    takes: "any, any",
    coerce({ name }, left, right) {
      const common = commonType(name, [left.type, right.type]);
      const type = common.kind === "void" ? INT : common;
      if (!isIntegral(type))
        throw notSpark(`Spark's ${name} takes integers, and not ${typeName(type)}.`, "CAST them.");
      return [type, type];
    },
    translate: (_, left, right) => converted(template(left.sql, right.sql), left.type, inDuckDb),
  };
}

/** As in Java, only the low bits of the distance count. */
function shift(template: (value: string, distance: string, type: SparkType) => string): SparkFunction {
  return {
    takes: "int|long, int",
    translate: (_, { sql, type }, distance) =>
      converted(template(`CAST(${sql} AS HUGEINT)`, `(${distance.sql} & ${widthOf(type) - 1n})`, type), type),
  };
}

/** Digits are read up to the first that the base lacks. The result is unsigned, unless its base is negative. */
function inBase(text: string, from: number, to: number): string | null {
  const written = text.replace(/^ +| +$/g, "");
  if (written === "" || [from, Math.abs(to)].some((base) => base < 2 || base > 36)) return null;
  const isNegative = written.startsWith("-");
  let value = 0n;
  for (const character of written.slice(isNegative ? 1 : 0)) {
    const digit = parseInt(character, from);
    if (Number.isNaN(digit)) break;
    value = value * BigInt(from) + BigInt(digit);
    if (value >= 2n ** 64n)
      throw invalid(`conv cannot hold ${written.slice(0, 80)} in 64 bits.`, "Convert a shorter number.");
  }
  const signed = BigInt.asIntN(64, value);
  const digits = (number: bigint): string => BigInt.asUintN(64, number).toString(Math.abs(to)).toUpperCase();
  if (to > 0) return digits(!isNegative ? value : signed < 0n ? -1n : -value);
  return signed < 0n ? `-${digits(-signed)}` : (isNegative ? "-" : "") + digits(value);
}

export const BITS: Functions = {
  "&": bitwise((one, other) => `${one} & ${other}`, "same"),
  "|": bitwise((one, other) => `${one} | ${other}`, "same"),
  "^": bitwise((one, other) => `xor(${one}, ${other})`, {
    spark: "takes ^ for exclusive or",
    duckdb: "for a power",
  }),
  "~": { takes: "integral", translate: (_, { sql, type }) => converted(`~ ${sql}`, type, "same") },
  "<<, shiftleft": shift((value, distance, type) =>
    wrapped(`${value} * (CAST(1 AS HUGEINT) << ${distance})`, type),
  ),
  ">>, shiftright": shift((value, distance) => `CAST(${value} AS BIGINT) >> ${distance}`),
  ">>>, shiftrightunsigned": shift((value, distance, type) =>
    wrapped(`((${value} & ${2n ** widthOf(type) - 1n}) >> ${distance})`, type),
  ),
  // Spark counts in 64 bits, whatever the type.
  bit_count: sqlFunction("=integral|boolean", INT, (value) => `bit_count(CAST(${value} AS BIGINT))`),
  "bit_get, getbit": {
    takes: "integral, int",
    translate({ name }, { sql, type }, at) {
      const last = widthOf(type) - 1n;
      const fail = errorSql(
        `${name} finds no bit {} in ${typeName(type)}.`,
        `Give a position from 0 to ${last}.`,
        at.sql,
      );
      return converted(
        `CASE WHEN ${at.sql} BETWEEN 0 AND ${last} THEN (CAST(${sql} AS BIGINT) >> ${at.sql}) & 1 WHEN ${sql} IS NOT NULL AND ${at.sql} IS NOT NULL THEN ${fail} END`,
        { kind: "byte" },
      );
    },
  },
  bin: sqlFunction("long", STRING, (value) => `bin(${value})`),
  conv: nativeFunction("string, int, int", STRING, inBase),
};
