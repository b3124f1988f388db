// Values as JSON text.
import { decimalText } from "../../../model/value";
import { quoteText } from "../../duckdb/sql-text";
import { clockOf } from "../calendar/clocks";
import { cast } from "../casts/cast";
import { variantText } from "../casts/variants";
import { stringJson } from "../json/print";
import { unlessNull } from "../values/collections";
import { notSpark, untranslated, untranslatedSql } from "../values/errors";
import { eachElement, entryType, membersOf } from "../values/nested";
import { type Environment, type Typed, typed } from "../values/typed";
import { type DecimalType, STRING, isFloating, isIntegral, isNested, typeName } from "../values/types";
import { bind, bindAll } from "../values/variables";
import type { SparkFunction } from "./definition";

/** Java gives a decimal an exponent if more than five zeros would follow its point. */
function decimalJson(value: Typed, { scale }: DecimalType, environment: Environment): string {
  if (scale <= 6) return cast(value, STRING, environment).sql;
  function compute(unscaled: bigint): string {
    const digits = String(unscaled).replace("-", "").length;
    const exponent = digits - 1 - scale;
    return exponent >= -6 ? decimalText(unscaled, scale) : `${decimalText(unscaled, digits - 1)}E${exponent}`;
  }
  return environment.native({ name: "decimal as JSON", gives: STRING, compute }, value).sql;
}

function offsetSql(seconds: string): string {
  const [size, sign] = [`abs(${seconds})`, `CASE WHEN ${seconds} < 0 THEN '-' ELSE '+' END`];
  const text = `printf('%s%02d:%02d:%02d', ${sign}, ${size} // 3600, ${size} // 60 % 60, ${size} % 60)`;
  return `(CASE WHEN ${seconds} = 0 THEN 'Z' ELSE regexp_replace(${text}, ':00$', '') END)`;
}

function timeJson(value: Typed, environment: Environment): string {
  const { sql, type } = value;
  return bind(type.kind === "date" ? sql : clockOf(value, environment), (clock) => {
    const text = `strftime(${clock}, '"%Y-%m-%d${type.kind === "date" ? "" : "T%H:%M:%S.%g"}')`;
    const offset =
      type.kind === "timestamp"
        ? bind(`((epoch_us(${clock}) - epoch_us(${sql})) // 1000000)`, offsetSql)
        : "''";
    const refusal = untranslatedSql("to_json of a time outside the years 1 to 9999");
    return `CASE WHEN year(${clock}) NOT BETWEEN 1 AND 9999 THEN ${refusal} ELSE ${text} || ${offset} || '"' END`;
  });
}

function nestedJson(value: Typed, environment: Environment): string {
  const { sql, type } = value;
  const orNull = (inner: Typed): string => `coalesce(${jsonOf(inner, environment)}, 'null')`;
  const joined = (list: Typed): string => `list_aggregate(${list.sql}, 'string_agg', ',')`;
  if (type.kind === "array")
    return `concat('[', ${joined(eachElement(sql, type.element, (item) => typed(orNull(item), STRING)))}, ']')`;
  if (type.kind === "map") {
    // Spark prints other keys in their internal form, such as a date's number of days.
    if (!isIntegral(type.key) && !["string", "boolean", "void"].includes(type.key.kind))
      throw untranslated(`to_json of a map whose keys are ${typeName(type.key)}`);
    const entries = eachElement(`map_entries(${sql})`, entryType(type.key, type.value), (entry) => {
      const parts = membersOf(entry).map((part, at) =>
        orNull(at === 0 ? cast(part, STRING, environment) : part),
      );
      return typed(`concat_ws(':', ${parts.join(", ")})`, STRING);
    });
    return `concat('{', ${joined(entries)}, '}')`;
  }
  // A field that is null is left out.
  const fields = membersOf(value).map(
    (member) => `${quoteText(`${stringJson(member.name ?? "")}:`)} || ${jsonOf(member, environment)}`,
  );
  return `concat('{', concat_ws(',', ${fields.join(", ")}), '}')`;
}

function unboundJson(value: Typed, environment: Environment): string {
  const { sql, type } = value;
  if (isNested(type)) return unlessNull([value], nestedJson(value, environment));
  if (isIntegral(type) || ["boolean", "void"].includes(type.kind)) return `CAST(${sql} AS VARCHAR)`;
  if (isFloating(type))
    return bind(
      cast(value, STRING, environment).sql,
      (text) => `CASE WHEN isfinite(${sql}) THEN ${text} ELSE '"' || ${text} || '"' END`,
    );
  switch (type.kind) {
    case "string":
      return `CAST(to_json(${sql}) AS VARCHAR)`;
    case "binary":
      return `'"' || base64(${sql}) || '"'`;
    case "decimal":
      return decimalJson(value, type, environment);
    case "date":
    case "timestamp":
    case "timestamp_ntz":
      return timeJson(value, environment);
    case "variant":
      return unlessNull([value], variantText(sql, environment).sql);
    default:
      throw untranslated(`to_json of ${typeName(type)}`);
  }
}

/** Null for null. */
function jsonOf(given: Typed, environment: Environment): string {
  return bindAll([given], ([value = given]) => typed(`(${unboundJson(value, environment)})`, STRING)).sql;
}

export const toJson: SparkFunction = {
  takes: "any, map?",
  translate(call, value, ...options) {
    if (!isNested(value.type) && value.type.kind !== "variant")
      throw notSpark(
        `Spark's to_json takes a struct, an array, a map or a variant, and not ${typeName(value.type)}.`,
      );
    if (options.length > 0) throw untranslated("to_json with options");
    return typed(jsonOf(value, call), STRING);
  },
};
