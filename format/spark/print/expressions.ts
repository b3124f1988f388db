// DuckDB's parsed expressions as Spark SQL. Whatever is not known to mean the same in both is refused.
import { type Json, type JsonObject, asObject, isObject } from "../../base/json";
import { type DataType, isIntegral } from "../../model/schema";
import { COMPARISON_SYMBOLS, childrenAt, namesOf, textOf } from "../../sql/duckdb/tree";
import { parseType } from "../../sql/types";
import { sparkPath, sparkText, sparkType, untranslatable, words } from "./text";
import { functionSql } from "./functions";
import {
  type Printed,
  type Printer,
  SOME_DECIMAL,
  coercedTogether,
  coerced,
  isExact,
  operand,
  sharedType,
} from "./printed";

const COMPARISONS: Readonly<Record<string, string>> = {
  ...COMPARISON_SYMBOLS,
  COMPARE_DISTINCT_FROM: "IS DISTINCT FROM",
  COMPARE_NOT_DISTINCT_FROM: "IS NOT DISTINCT FROM",
};

/** DuckDB's names for the types that Spark spells otherwise. */
const ENGINE_TYPES: Readonly<Record<string, string>> = {
  timestamp: "timestamp_ntz",
  datetime: "timestamp_ntz",
  decimal: "decimal(18, 3)",
  numeric: "decimal(18, 3)",
};

function condition(sql: string): Printed {
  return { sql, type: { kind: "boolean" }, isCompound: true };
}

function literalSql(node: JsonObject): Printed {
  const { kind, text } = asObject(node.literal, "a literal");
  const literal = { kind: textOf(kind), text: textOf(text) };
  const number = literal.text.replaceAll("_", "");
  if (kind === "STRING") return { sql: sparkText(literal.text), type: { kind: "string" }, literal };
  if (kind === "NULL_LITERAL") return { sql: "NULL", literal };
  if (kind === "BOOLEAN") return { sql: literal.text.toUpperCase(), type: { kind: "boolean" }, literal };
  if (kind === "HEX" && /^([\da-f]{2})*$/i.test(literal.text)) return { sql: `X'${literal.text}'`, literal };
  if (!["INTEGER", "NUMERIC"].includes(literal.kind) || !/^-?[\d.]+(e[+-]?\d+)?$/i.test(number))
    throw untranslatable(`the literal ${literal.text}`);
  const fractional: DataType = /e/i.test(number) ? { kind: "double" } : SOME_DECIMAL;
  return { sql: number, type: kind === "INTEGER" ? { kind: "long" } : fractional, literal };
}

function castType(node: JsonObject): DataType {
  const name = textOf(node.type_name).toLowerCase();
  const sizes = childrenAt(node, "children").map(({ literal }) =>
    isObject(literal) ? textOf(literal.text) : "?",
  );
  try {
    return parseType(sizes.length > 0 ? `${name}(${sizes.join()})` : (ENGINE_TYPES[name] ?? name));
  } catch {
    throw untranslatable(`a cast to ${name}`);
  }
}

/**
 * Whether both engines give the same result. Spark truncates where DuckDB rounds, and prints floats and times
 * differently.
 */
function castsAlike(from: Printed, to: DataType): boolean {
  const kind = from.type?.kind ?? "";
  const isWhole = from.type !== undefined && isIntegral(from.type);
  const isTime = (name: string): boolean => ["date", "timestamp", "timestamptz"].includes(name);
  if (from.literal?.kind === "NULL_LITERAL") return true;
  if (isIntegral(to)) return isWhole || kind === "boolean" || /^-?\d+$/.test(from.literal?.text ?? "");
  if (to.kind === "string") return isWhole || ["string", "date", "boolean", "decimal"].includes(kind);
  if (isTime(to.kind)) return isTime(kind) || kind === "string";
  // Spark rounds the digits that a double prints as, and DuckDB its binary value.
  if (to.kind === "decimal") return isExact(from.type) || kind === "string";
  return ["boolean", "float", "double"].includes(to.kind);
}

/** SQL for a value that is stored in a column of this type. Throws if the two engines would convert it differently. */
export function assignedSql(value: Printed, type: DataType | undefined): string {
  const mayDiffer = value.type !== undefined && value.type.kind !== "uuid";
  if (type?.kind === "string" && mayDiffer && !castsAlike(value, type))
    throw untranslatable(`${value.sql} as text, which Spark spells differently,`);
  return coerced(value, type).sql;
}

function castSql(node: JsonObject, value: Printed): Printed {
  const written = asObject(node.type_expr, "a type");
  if (textOf(written.type_name).toLowerCase() === "interval") {
    const text = value.literal?.text ?? "";
    if (!/^-?\d+ (year|month|week|day|hour|minute|second)s?$/i.test(text))
      throw untranslatable("this interval");
    return { sql: `INTERVAL ${text.toUpperCase()}` };
  }
  const type = castType(written);
  // Each engine parses some texts that the other does not. CAST then fails, but TRY_CAST would silently give null.
  const isGuess = node.try_cast === true && (value.type?.kind ?? "string") === "string";
  if (isGuess || !castsAlike(value, type))
    throw untranslatable(`a cast of ${value.sql} to ${sparkType(type)}, where the two engines may differ,`);
  return { sql: `${node.try_cast === true ? "TRY_CAST" : "CAST"}(${value.sql} AS ${sparkType(type)})`, type };
}

function operatorSql(type: string, values: readonly Printed[]): Printed {
  const all = type === "STRUCT_EXTRACT" ? values : coercedTogether(values);
  const [first = { sql: "" }, ...rest] = all;
  const list = rest.map(({ sql }) => sql).join(", ");
  if (type === "OPERATOR_NOT") return condition(`NOT ${operand(first)}`);
  if (type === "OPERATOR_IS_NULL") return condition(`${operand(first)} IS NULL`);
  if (type === "OPERATOR_IS_NOT_NULL") return condition(`${operand(first)} IS NOT NULL`);
  if (type === "COMPARE_IN") return condition(`${operand(first)} IN (${list})`);
  if (type === "COMPARE_NOT_IN") return condition(`${operand(first)} NOT IN (${list})`);
  if (type === "OPERATOR_COALESCE")
    return { sql: `coalesce(${all.map(({ sql }) => sql).join(", ")})`, type: sharedType(all) };
  if (type === "STRUCT_EXTRACT")
    return { sql: `${operand(first)}.${sparkPath([rest[0]?.literal?.text ?? ""])}` };
  throw untranslatable(type.replace("OPERATOR_", "").replaceAll("_", " ").toLowerCase());
}

function columnSql(names: readonly string[], printer: Printer): Printed {
  const type = printer.typeOfColumn(names);
  const clock = names.join(".").toLowerCase();
  if (type === undefined && clock === "current_date")
    return { sql: "current_date()", type: { kind: "date" } };
  if (type === undefined && clock === "current_timestamp")
    return { sql: "current_timestamp()", type: { kind: "timestamptz" } };
  return { sql: sparkPath(names), type };
}

function nodeSql(node: JsonObject, printer: Printer): Printed {
  const print = (child: Json | undefined): Printed =>
    expressionSql(asObject(child, "an expression"), printer);
  const type = textOf(node.type);
  switch (node.class) {
    case "CONSTANT":
      return literalSql(node);
    case "DEFAULT":
      return { sql: "DEFAULT" };
    case "COLUMN_REF":
      return columnSql(namesOf(node.column_names), printer);
    case "CAST":
      return castSql(node, print(node.child));
    case "COMPARISON":
      if (COMPARISONS[type] === undefined) break;
      return condition(
        coercedTogether([node.left, node.right].map(print)).map(operand).join(` ${COMPARISONS[type]} `),
      );
    case "BETWEEN": {
      const [input, lower, upper] = coercedTogether([node.input, node.lower, node.upper].map(print)).map(
        operand,
      );
      return condition(words(input, "BETWEEN", lower, "AND", upper));
    }
    case "CONJUNCTION": {
      const terms = childrenAt(node, "children").map((child) =>
        child.class === "CONJUNCTION" ? operand(print(child)) : print(child).sql,
      );
      return condition(terms.join(type === "CONJUNCTION_AND" ? " AND " : " OR "));
    }
    case "OPERATOR":
      return operatorSql(type, childrenAt(node, "children").map(print));
    case "CASE": {
      const checks = childrenAt(node, "case_checks");
      const results = coercedTogether([...checks.map((check) => check.then_expr), node.else_expr].map(print));
      const arms = checks.map((check, at) =>
        words("WHEN", print(check.when_expr).sql, "THEN", results[at]?.sql),
      );
      return { sql: words("CASE", ...arms, "ELSE", results.at(-1)?.sql, "END"), type: sharedType(results) };
    }
    case "FUNCTION":
      return functionSql(node, print);
    case "SUBQUERY": {
      const query = `(${printer.query(asObject(asObject(node.subquery, "a subquery").node, "a query"))})`;
      if (node.subquery_type === "SCALAR") return { sql: query };
      if (node.subquery_type === "EXISTS") return condition(`EXISTS ${query}`);
      if (node.subquery_type === "ANY" && node.comparison_type === "COMPARE_EQUAL")
        return condition(`${operand(print(node.child))} IN ${query}`);
      throw untranslatable("a comparison with ANY or ALL");
    }
  }
  throw untranslatable(`a ${textOf(node.class).replaceAll("_", " ").toLowerCase()} expression`);
}

export function expressionSql(node: JsonObject, printer: Printer): Printed {
  const printed = nodeSql(node, printer);
  const isToday = printed.sql === "current_date()";
  if (isToday || printed.type?.kind.startsWith("timestamp") === true) printer.needsZone();
  return printed;
}
