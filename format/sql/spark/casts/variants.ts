// Casts to and from variants, and the steps into one.
//
// DuckDB gives SQL's NULL for a JSON null that it reads or extracts, but keeps one that is built from bytes. So each
// step puts the JSON null back. For a whole column it cannot, and a test for null makes the engine check the files.
import { TableError } from "../../../base/errors";
import { quoteText } from "../../duckdb/sql-text";
import { variantJson } from "../json/variant-text";
import { transformed } from "../values/collections";
import { NotSparkError, notSpark, untranslated, untranslatedSql } from "../values/errors";
import { eachElement, structOf } from "../values/nested";
import { type Environment, type Typed, converted, typed } from "../values/typed";
import {
  BINARY,
  BOOLEAN,
  DATE,
  DOUBLE,
  LONG,
  STRING,
  type SparkType,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  holds,
  isDatetime,
  isIntegral,
  isNested,
  isNumeric,
  typeName,
} from "../values/types";
import { bind } from "../values/variables";
import type { Caster, Conversion } from "./conversion";

export const VARIANT: SparkType = { kind: "variant" };

const JSON_NULL = String.raw`variant_bytes_to_variant(CAST('\x01\x00\x00\x00' AS BLOB))`;

/** DuckDB's names for what a variant holds, and the type as which Spark reads each. */
const HELD_TYPES: readonly (readonly [string, SparkType])[] = [
  ["'VARCHAR'", STRING],
  ["'INT8', 'INT16', 'INT32', 'INT64'", LONG],
  ["'BOOL_TRUE', 'BOOL_FALSE'", BOOLEAN],
  ["'DOUBLE'", DOUBLE],
  ["'FLOAT'", { kind: "float" }],
  ["'DATE'", DATE],
  ["'TIMESTAMP_MICROS_TZ'", TIMESTAMP],
  ["'TIMESTAMP_MICROS'", TIMESTAMP_NTZ],
  ["'BLOB'", BINARY],
];

/** The value of a key, or the element at an index from 0. Null if there is none. */
export function variantStep(variant: string, step: string | number): string {
  return bind(variant, (parent) => {
    const [isThere, place] =
      typeof step === "string"
        ? [`variant_exists(${parent}, ${quoteText(step)})`, quoteText(step)]
        : [`variant_array_length(${parent}) > ${step}`, `CAST(${step + 1} AS UINTEGER)`];
    return `(CASE WHEN ${isThere} THEN coalesce(variant_extract(${parent}, ${place}), ${JSON_NULL}) END)`;
  });
}

/** SQL's NULL is printed as JSON's. */
export function variantText(variant: string, environment: Environment): Typed {
  const { zone } = environment;
  const members = ["metadata", "value"].map((name) => ({ name, type: BINARY }));
  const compute = ([metadata, value]: [Uint8Array, Uint8Array]): string => variantJson(metadata, value, zone);
  return environment.native(
    { name: `variant as JSON in ${zone}`, gives: STRING, compute },
    converted(`variant_to_parquet_variant(${variant})`, { kind: "struct", members }),
  );
}

/** Which cast applies is known only for each row, so one that Spark lacks or that is refused fails only there. */
function fromHeld(held: Typed, to: SparkType, conversion: Conversion): string {
  try {
    const { sql } = conversion.cast(held, to);
    if (held.type.kind !== "long" || to.kind !== "timestamp") return sql;
    return `CASE WHEN ${held.sql} BETWEEN -9223372036854 AND 9223372036854 THEN ${sql} ELSE ${conversion.fail} END`;
  } catch (error) {
    if (error instanceof NotSparkError) return conversion.fail;
    if (!(error instanceof TableError)) throw error;
    return untranslatedSql(`a cast to ${typeName(to)} of a variant that holds a ${typeName(held.type)}`);
  }
}

/** Each row's decimal has its own scale, so it goes by way of its text. */
function fromDecimal(variant: string, to: SparkType, conversion: Conversion): string {
  const text = variantText(variant, conversion).sql;
  if (to.kind === "string") return text;
  if (to.kind === "boolean") return `${text} <> '0'`;
  if (to.kind === "timestamp")
    return untranslatedSql("a cast to timestamp of a variant that holds a decimal");
  if (!isNumeric(to)) return conversion.fail;
  const digits = isIntegral(to) ? `split_part(${text}, '.', 1)` : `CAST(${variant} AS VARCHAR)`;
  return conversion.cast(typed(digits, STRING), to).sql;
}

/** The arms of a CASE on what the variant holds. */
function scalarArms(variant: string, kind: string, to: SparkType, conversion: Conversion): string {
  const arms = HELD_TYPES.map(
    ([names, type]) =>
      `WHEN ${kind} IN (${names}) THEN ${fromHeld(converted(variant, type), to, conversion)}`,
  );
  const asText = (sql: string): string => (to.kind === "string" ? sql : conversion.fail);
  return `${arms.join(" ")} WHEN ${kind} = 'DECIMAL' THEN ${fromDecimal(variant, to, conversion)}
    WHEN ${kind} IN ('OBJECT', 'ARRAY') THEN ${asText(variantText(variant, conversion).sql)}
    WHEN ${kind} = 'UUID' THEN ${asText(`CAST(${variant} AS VARCHAR)`)}
    ELSE ${untranslatedSql("a cast of a variant that holds a type which Spark lacks")}`;
}

function nestedArms(variant: string, kind: string, to: SparkType, conversion: Conversion): string {
  const inner = (sql: string, type: SparkType): Typed => conversion.cast(typed(sql, VARIANT), type);
  if (to.kind === "array") {
    const items = transformed(
      `CAST(${variant} AS VARIANT[])`,
      (item) => inner(`coalesce(${item}, ${JSON_NULL})`, to.element).sql,
    );
    return `WHEN ${kind} = 'ARRAY' THEN ${items} ELSE ${conversion.fail}`;
  }
  if (to.kind !== "struct") throw untranslated("a cast of a variant to a map");
  const members = to.members.map(({ name, type }) => ({ ...inner(variantStep(variant, name), type), name }));
  return `WHEN ${kind} = 'OBJECT' THEN ${structOf(members).sql} ELSE ${conversion.fail}`;
}

function fitsVariant(type: SparkType): boolean {
  return (
    isNumeric(type) || isDatetime(type) || ["boolean", "string", "binary", "variant"].includes(type.kind)
  );
}

function toVariant(value: Typed): Typed {
  const { sql, type } = value;
  if (type.kind === "array") return converted(eachElement(sql, type.element, toVariant).sql, VARIANT, "same");
  if (type.kind === "foreign") throw untranslated(`a cast of ${typeName(type)} to a variant`);
  if (!fitsVariant(type))
    throw notSpark(`Spark has no cast from ${typeName(type)} to variant.`, "Use parse_json(to_json(…)).");
  return converted(sql, VARIANT, "same");
}

export const variantCasts: Caster = (value, to, conversion) => {
  if (to.kind === "variant") return toVariant(value);
  if (value.type.kind !== "variant" || holds(to, (type) => !isNested(type) && !fitsVariant(type)))
    return undefined;
  const arms = isNested(to) ? nestedArms : scalarArms;
  const sql = bind(
    `variant_type(${value.sql})`,
    (kind) =>
      `CASE WHEN coalesce(${kind} = 'VARIANT_NULL', true) THEN NULL ${arms(value.sql, kind, to, conversion)} END`,
  );
  return converted(sql, to);
};
