// Turns a query's conditions into a Predicate for pruning. A condition that is not understood exactly prunes nothing.
import { type Json, type JsonObject, isObject } from "../../base/json";
import { ANY_ROW, type ComparisonOperator, type Predicate, allOf, anyOf } from "../../model/predicate";
import {
  type DataType,
  type Field,
  type Scalar,
  fieldByPath,
  isFloating,
  isNested,
  isRepeated,
} from "../../model/schema";
import { paddedText } from "../../model/value";
import { sqlType } from "../../sql/duckdb/sql-text";
import type { TableUse } from "../../sql/duckdb/table-uses";
import {
  COMPARISON_SYMBOLS,
  argumentsOf,
  childrenAt,
  isSameName,
  namesOf,
  nodesOf,
  textOf,
} from "../../sql/duckdb/tree";
import type { Session } from "../session/session";
import { expressionsSql } from "../session/syntax";
import { scalarFromEngine } from "../session/values";
import { fixedOffset } from "../../sql/spark/calendar/zones";

type Operator = ComparisonOperator | "=" | "<>";

const OPPOSITE = { "=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<" } as const;
const MIRRORED = { "=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;

/** Functions whose result is fixed within a transaction. A query and its pruning share one transaction. */
const STABLE_FUNCTION =
  /^([-+*]|\|\||now|today|trunc|date_trunc|unhex|lower|upper|rpad|make_(date|timestamp|timestamptz)|to_(years|months|weeks|days|hours|minutes|seconds|timestamp))$/;
const CLOCKS = ["current_date", "current_timestamp"];

const EXACT_NUMBER = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL)/;

/**
 * Whether comparing the column with a constant of this type loses no precision. A long compared
 * with a double does not, so `id = 9007199254740992e0` also matches the next long.
 */
function comparesExactly(column: DataType, constantType: string, zone = "UTC"): boolean {
  switch (column.kind) {
    case "byte":
    case "short":
    case "int":
    case "long":
    case "decimal":
      return EXACT_NUMBER.test(constantType);
    case "float":
    case "double":
      return EXACT_NUMBER.test(constantType) || constantType === "FLOAT" || constantType === "DOUBLE";
    case "date":
    case "timestamp":
      // Where clocks go forward, two local times are one instant.
      return (
        /^(DATE|TIMESTAMP)$/.test(constantType) ||
        (constantType === "TIMESTAMP WITH TIME ZONE" && fixedOffset(zone) !== undefined)
      );
    case "timestamptz":
      return /^(DATE|TIMESTAMP|TIMESTAMP WITH TIME ZONE)$/.test(constantType);
    default:
      return constantType === sqlType(column);
  }
}

function test(fieldId: number, operator: Operator, value: Scalar): Predicate {
  if (operator === "=" || operator === "<>")
    return { op: operator === "=" ? "in" : "not-in", fieldId, values: [value] };
  return { op: operator, fieldId, value };
}

export function inRange(fieldId: number, lower: Scalar, upper: Scalar): Predicate {
  return allOf([test(fieldId, ">=", lower), test(fieldId, "<=", upper)]);
}

/** Evaluates in the session's open transaction, so that `now()` is the one that the query will see. */
export async function predicateOf(
  session: Session,
  fields: readonly Field[],
  use: TableUse,
): Promise<Predicate> {
  function columnOf(node: Json | undefined): Field | undefined {
    if (!isObject(node) || node.class !== "COLUMN_REF") return undefined;
    const [first = "", ...rest] = namesOf(node.column_names);
    if (use.isForeign([first, ...rest])) return undefined;
    const qualified = isSameName(first, use.alias) ? fieldByPath(fields, rest) : undefined;
    const placed = qualified ?? fieldByPath(fields, [first, ...rest]);
    if (placed === undefined || isRepeated(placed)) return undefined;
    const { type } = placed.field;
    return isNested(type) || ["variant", "unknown", "geometry", "geography"].includes(type.kind)
      ? undefined
      : placed.field;
  }

  function isConstant(expression: JsonObject): boolean {
    return nodesOf(expression).every((node) => {
      if (node.class === "FUNCTION") return STABLE_FUNCTION.test(textOf(node.function_name).toLowerCase());
      if (node.class !== "COLUMN_REF") return ["", "CONSTANT", "CAST", "TYPE"].includes(textOf(node.class));
      const name = namesOf(node.column_names).join(".");
      return CLOCKS.includes(name.toLowerCase()) && fieldByPath(fields, [name]) === undefined;
    });
  }

  /** The constants as values of the column's type, or undefined if any is null or would change on the way. */
  async function valuesOf(field: Field, nodes: readonly (Json | undefined)[]): Promise<Scalar[] | undefined> {
    const constants = nodes.filter(isObject).filter(isConstant);
    if (constants.length < nodes.length) return undefined;
    // A quoted literal has no type of its own, and takes the column's.
    const isText = constants.map(({ literal }) => isObject(literal) && literal.kind === "STRING");
    const probes = (await expressionsSql(session, constants)).map((sql, index) => {
      const converted = `TRY_CAST(${sql} AS ${sqlType(field.type)})`;
      return isText[index]
        ? `('text', ${converted}, true)`
        : `(typeof(${sql}), ${converted}, TRY(${converted} = ${sql}))`;
    });
    const values: Scalar[] = [];
    const families = new Set<string>();
    for (const [type, stored = null, isExact] of await session.rows(`VALUES ${probes.join(", ")}`)) {
      const value = scalarFromEngine(stored);
      const isInfinite = stored instanceof Object && "isFinite" in stored && !stored.isFinite;
      if (value === null || isInfinite || isExact !== true) return undefined;
      if (type !== "text" && !comparesExactly(field.type, String(type), session.scope.timeZone))
        return undefined;
      families.add(String(type).replace(EXACT_NUMBER, "").replace(/\(.*/, ""));
      values.push(value);
    }
    // Constants of different kinds are first converted to one another, which may round them differently.
    const isSafeMix = families.size === 1 || (!isFloating(field.type) && !families.has("text"));
    return isSafeMix ? values : undefined;
  }

  /** The constants as `=`, `<` and IN compare them with a CHAR(n) column: see comparisons.ts. */
  async function comparedValues(
    field: Field,
    nodes: readonly (Json | undefined)[],
  ): Promise<Scalar[] | undefined> {
    const [values, { type }] = [await valuesOf(field, nodes), field];
    if (type.kind !== "string" || type.paddedLength === undefined) return values;
    const padded = values?.map((value) => paddedText(type, String(value)));
    // If the constant is longer than the column, Spark pads the column instead.
    return padded?.every((text) => Array.from(text).length === type.paddedLength) === true
      ? padded
      : undefined;
  }

  async function comparison(node: JsonObject, written: Operator): Promise<Predicate> {
    const left = columnOf(node.left);
    const field = left ?? columnOf(node.right);
    const [value] =
      (field && (await comparedValues(field, [left === undefined ? node.left : node.right]))) ?? [];
    if (field === undefined || value === undefined) return ANY_ROW;
    return test(field.id, left === undefined ? MIRRORED[written] : written, value);
  }

  async function between(node: JsonObject, isNegated: boolean): Promise<Predicate> {
    const field = columnOf(node.input);
    const [lower, upper] = (field && (await valuesOf(field, [node.lower, node.upper]))) ?? [];
    if (field === undefined || lower === undefined || upper === undefined) return ANY_ROW;
    return isNegated
      ? anyOf([test(field.id, "<", lower), test(field.id, ">", upper)])
      : inRange(field.id, lower, upper);
  }

  async function prefixMatch(node: JsonObject): Promise<Predicate> {
    const name = textOf(node.function_name).toLowerCase();
    const [column, pattern, extra] = argumentsOf(node);
    const field = columnOf(column);
    const isPrefixTest = extra === undefined && ["~~", "starts_with", "prefix", "^@"].includes(name);
    if (field?.type.kind !== "string" || !isPrefixTest) return ANY_ROW;
    const [text] = (await valuesOf(field, [pattern])) ?? [];
    if (typeof text !== "string") return ANY_ROW;
    const prefix = name === "~~" ? text.replace(/[%_\\].*/s, "") : text;
    return { op: "starts-with", fieldId: field.id, prefix };
  }

  /** A predicate for the rows on which the node is true, or with `isNegated`, false. Null is neither. */
  async function convert(node: JsonObject, isNegated: boolean): Promise<Predicate> {
    const type = textOf(node.type);
    const children = childrenAt(node, "children");
    const field = columnOf(children[0]);
    const operator = COMPARISON_SYMBOLS[type];
    if (node.class === "COMPARISON" && operator !== undefined)
      return comparison(node, isNegated ? OPPOSITE[operator] : operator);

    switch (type) {
      case "CONJUNCTION_AND":
      case "CONJUNCTION_OR": {
        const terms: Predicate[] = [];
        for (const child of children) terms.push(await convert(child, isNegated));
        return (type === "CONJUNCTION_AND") === isNegated ? anyOf(terms) : allOf(terms);
      }
      case "OPERATOR_NOT":
        return children[0] === undefined ? ANY_ROW : convert(children[0], !isNegated);
      case "OPERATOR_IS_NULL":
      case "OPERATOR_IS_NOT_NULL":
        if (field === undefined) return ANY_ROW;
        return {
          op: (type === "OPERATOR_IS_NULL") === isNegated ? "not-null" : "is-null",
          fieldId: field.id,
        };
      case "COMPARE_IN":
      case "COMPARE_NOT_IN": {
        const values = field && (await comparedValues(field, children.slice(1)));
        if (field === undefined || values === undefined) return ANY_ROW;
        return { op: (type === "COMPARE_IN") === isNegated ? "not-in" : "in", fieldId: field.id, values };
      }
      case "COMPARE_BETWEEN":
        return between(node, isNegated);
      case "FUNCTION":
        return isNegated ? ANY_ROW : prefixMatch(node);
      default: {
        const flag = columnOf(node);
        return flag?.type.kind === "boolean" ? test(flag.id, "=", !isNegated) : ANY_ROW;
      }
    }
  }

  const predicates: Predicate[] = [];
  for (const condition of use.conditions) predicates.push(await convert(condition, false));
  return allOf(predicates);
}
