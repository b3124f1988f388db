// Spark's types, and the DuckDB type that holds each.
import { type DataType, MAX_DECIMAL_PRECISION } from "../../../model/schema";
import { quoteName, sqlType } from "../../duckdb/sql-text";

/** For each simple type: Spark's name, and DuckDB's. */
const SIMPLE_TYPES = {
  void: ["void", '"NULL"'],
  boolean: ["boolean", "BOOLEAN"],
  byte: ["tinyint", "TINYINT"],
  short: ["smallint", "SMALLINT"],
  int: ["int", "INTEGER"],
  long: ["bigint", "BIGINT"],
  float: ["float", "FLOAT"],
  double: ["double", "DOUBLE"],
  string: ["string", "VARCHAR"],
  binary: ["binary", "BLOB"],
  date: ["date", "DATE"],
  timestamp: ["timestamp", "TIMESTAMPTZ"],
  timestamp_ntz: ["timestamp_ntz", "TIMESTAMP"],
  /** Spark's older interval, of months, days and microseconds together. */
  interval: ["interval", "INTERVAL"],
  variant: ["variant", "VARIANT"],
} as const;

export type SimpleKind = keyof typeof SIMPLE_TYPES;

export const INTERVAL_UNITS = ["year", "month", "day", "hour", "minute", "second"] as const;
export type IntervalUnit = (typeof INTERVAL_UNITS)[number];

export interface DecimalType {
  readonly kind: "decimal";
  readonly precision: number;
  readonly scale: number;
}

/** DuckDB holds a year-month interval as months alone, and a day-time interval as microseconds alone. */
export interface IntervalType {
  readonly kind: "year-month" | "day-time";
  readonly from: IntervalUnit;
  readonly to: IntervalUnit;
}

export interface Member {
  readonly name: string;
  readonly type: SparkType;
}

export type SparkType =
  | { readonly kind: SimpleKind }
  | DecimalType
  | IntervalType
  | { readonly kind: "array"; readonly element: SparkType }
  | { readonly kind: "map"; readonly key: SparkType; readonly value: SparkType }
  | { readonly kind: "struct"; readonly members: readonly Member[] }
  /** A type that only DuckDB has, such as TIME, under its name there. */
  | { readonly kind: "foreign"; readonly name: string };

export const VOID: SparkType = { kind: "void" };
export const BOOLEAN: SparkType = { kind: "boolean" };
export const INT: SparkType = { kind: "int" };
export const LONG: SparkType = { kind: "long" };
export const DOUBLE: SparkType = { kind: "double" };
export const STRING: SparkType = { kind: "string" };
export const BINARY: SparkType = { kind: "binary" };
export const DATE: SparkType = { kind: "date" };
export const TIMESTAMP: SparkType = { kind: "timestamp" };
export const TIMESTAMP_NTZ: SparkType = { kind: "timestamp_ntz" };

export function isSimpleKind(name: string): name is SimpleKind {
  return Object.hasOwn(SIMPLE_TYPES, name);
}

export function arrayOf(element: SparkType): SparkType {
  return { kind: "array", element };
}

export function decimalOf(precision: number, scale: number): DecimalType {
  return { kind: "decimal", precision, scale };
}

export function intervalOf(from: IntervalUnit, to = from): IntervalType {
  return { kind: from === "year" || from === "month" ? "year-month" : "day-time", from, to };
}

const INTEGER_DIGITS: Partial<Record<SparkType["kind"], number>> = { byte: 3, short: 5, int: 10, long: 20 };

export function isIntegral(type: SparkType): boolean {
  return type.kind in INTEGER_DIGITS;
}

export function isFloating({ kind }: SparkType): boolean {
  return kind === "float" || kind === "double";
}

export function isNumeric(type: SparkType): boolean {
  return isIntegral(type) || isFloating(type) || type.kind === "decimal";
}

export function isDatetime({ kind }: SparkType): boolean {
  return kind === "date" || kind === "timestamp" || kind === "timestamp_ntz";
}

export function isAnsiInterval(type: SparkType): type is IntervalType {
  return type.kind === "year-month" || type.kind === "day-time";
}

export function isNested({ kind }: SparkType): boolean {
  return kind === "array" || kind === "map" || kind === "struct";
}

/** The decimal type as which Spark takes an integer or a decimal. Undefined for any other type. */
export function asDecimal(type: SparkType): DecimalType | undefined {
  const digits = INTEGER_DIGITS[type.kind];
  if (digits !== undefined) return decimalOf(digits, 0);
  return type.kind === "decimal" ? type : undefined;
}

export function fitsDecimal(precision: number): boolean {
  return precision <= MAX_DECIMAL_PRECISION;
}

function innerTypes(type: SparkType): readonly SparkType[] {
  if (type.kind === "struct") return type.members.map((member) => member.type);
  if (type.kind === "array") return [type.element];
  return type.kind === "map" ? [type.key, type.value] : [];
}

/** Whether the type, or any type inside it, passes the test. */
export function holds(type: SparkType, test: (type: SparkType) => boolean): boolean {
  return test(type) || innerTypes(type).some((inner) => holds(inner, test));
}

/** As Spark's `typeof` gives it. */
export function typeName(type: SparkType): string {
  switch (type.kind) {
    case "decimal":
      return `decimal(${type.precision},${type.scale})`;
    case "year-month":
    case "day-time":
      return `interval ${type.from}${type.to === type.from ? "" : ` to ${type.to}`}`;
    case "array":
    case "map":
      return `${type.kind}<${innerTypes(type).map(typeName).join(",")}>`;
    case "struct":
      return `struct<${type.members.map((member) => `${member.name}:${typeName(member.type)}`).join(",")}>`;
    case "foreign":
      return type.name.toLowerCase();
    default:
      return SIMPLE_TYPES[type.kind][0];
  }
}

export function isSameType(left: SparkType, right: SparkType): boolean {
  return (
    left === right ||
    (left.kind === right.kind && JSON.stringify(shapeOf(left)) === JSON.stringify(shapeOf(right)))
  );
}

/** Unlike `typeName`, it cannot be confused by a member whose name has a comma or a colon. */
function shapeOf(type: SparkType): unknown {
  if (!isNested(type)) return typeName(type);
  const names = type.kind === "struct" ? type.members.map(({ name }) => name) : [];
  return [type.kind, names, innerTypes(type).map(shapeOf)];
}

/** The type in DuckDB's SQL. */
export function engineType(type: SparkType): string {
  switch (type.kind) {
    case "decimal":
      return `DECIMAL(${type.precision}, ${type.scale})`;
    case "year-month":
    case "day-time":
      return "INTERVAL";
    case "array":
      return `${engineType(type.element)}[]`;
    case "map":
      return `MAP(${engineType(type.key)}, ${engineType(type.value)})`;
    case "struct":
      return `STRUCT(${type.members.map((member) => `${quoteName(member.name)} ${engineType(member.type)}`).join(", ")})`;
    case "foreign":
      return type.name;
    default:
      return SIMPLE_TYPES[type.kind][1];
  }
}

/** The type that a table's column has in a query. */
export function columnType(type: DataType): SparkType {
  switch (type.kind) {
    case "struct":
      return {
        kind: "struct",
        members: type.fields.map((field) => ({ name: field.name, type: columnType(field.type) })),
      };
    case "list":
      return arrayOf(columnType(type.element.type));
    case "map":
      return { kind: "map", key: columnType(type.key.type), value: columnType(type.value.type) };
    case "decimal":
      return decimalOf(type.precision, type.scale);
    case "timestamptz":
      return TIMESTAMP;
    case "timestamp":
      return TIMESTAMP_NTZ;
    case "fixed":
      return BINARY;
    case "unknown":
      return INT;
    default:
      return isSimpleKind(type.kind) ? { kind: type.kind } : { kind: "foreign", name: sqlType(type) };
  }
}

export function holdsFloat(type: SparkType): boolean {
  return holds(type, ({ kind }) => kind === "float");
}

const INTEGER_BITS: Partial<Record<SparkType["kind"], number>> = { byte: 8, short: 16, int: 32 };

/** The width of an integer type. */
export function bitsOf({ kind }: SparkType): number {
  return INTEGER_BITS[kind] ?? 64;
}
