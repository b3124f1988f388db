// An expression that has been printed as Spark SQL, with its type where that is known.
import type { JsonObject } from "../../base/json";
import { type DataType, childrenOf, isFloating, isIntegral, isNested } from "../../model/schema";
import { sparkType, untranslatable } from "./text";

export interface Printed {
  readonly sql: string;
  /** Absent when it is not known. */
  readonly type?: DataType;
  /** Whether it needs brackets to be an operand. */
  readonly isCompound?: boolean;
  /** For a literal, its kind and text. */
  readonly literal?: { readonly kind: string; readonly text: string };
}

export interface Printer {
  typeOfColumn(names: readonly string[]): DataType | undefined;
  query(node: JsonObject): string;
  /** Notes that the result depends on the session's time zone. */
  needsZone(): void;
}

/** Stands for a decimal whose size is not worked out. */
export const SOME_DECIMAL: DataType = { kind: "decimal", precision: 38, scale: 18 };

export function isExact(type: DataType | undefined): boolean {
  return type !== undefined && (isIntegral(type) || type.kind === "decimal");
}

/** The type that numbers of these types are brought to, if all are known to be numbers. */
export function numberType(types: readonly (DataType | undefined)[]): DataType | undefined {
  const numbers = types
    .filter((type) => type !== undefined)
    .filter((type) => isExact(type) || isFloating(type));
  if (numbers.length < types.length) return undefined;
  if (numbers.every(isIntegral)) return { kind: "long" };
  const floats = numbers.filter(isFloating);
  return floats.find(({ kind }) => kind === "double") ?? floats[0] ?? SOME_DECIMAL;
}

export function operand({ sql, isCompound }: Printed): string {
  return isCompound === true ? `(${sql})` : sql;
}

/** DuckDB pairs the fields of structs by name, and Spark often by position. */
function pairsAlike(from: DataType, to: DataType): boolean {
  const wanted = childrenOf(to);
  return childrenOf(from).every(({ name, type }, at) => {
    const other = wanted[at];
    const isNamesake = from.kind !== "struct" || other?.name.toLowerCase() === name.toLowerCase();
    return isNamesake && (other === undefined || pairsAlike(type, other.type));
  });
}

/** Casts a literal to the type that it is used with, as DuckDB does. Spark would widen both, or refuse. */
export function coerced(value: Printed, type: DataType | undefined): Printed {
  const isText = value.literal?.kind === "STRING";
  // Spark reads a UUID as text.
  if (type === undefined || type.kind === "string" || type.kind === "uuid") return value;
  if (value.type !== undefined && isNested(type) && !pairsAlike(value.type, type))
    throw untranslatable(`${value.sql}, whose fields are not in the order of the struct that it meets,`);
  if (!isText && !(isExact(value.type) && type.kind === "float")) return value;
  const isRounded = isIntegral(type) && !/^-?\d+$/.test(value.literal?.text ?? "");
  if (isNested(type) || type.kind === "binary" || isRounded)
    throw untranslatable(`${value.sql} as a value of the type ${type.kind}`);
  return { sql: `CAST(${value.sql} AS ${sparkType(type)})`, type };
}

/** Coerces values that are compared with one another, or are alternatives, to a common type. */
export function coercedTogether(values: readonly Printed[]): Printed[] {
  const types = values.filter(({ literal }) => literal === undefined).map(({ type }) => type);
  const type = numberType(types)?.kind === "float" ? numberType(types) : types[0];
  return values.map((value) => coerced(value, type));
}

/** The type of a choice among values, if they agree on it. */
export function sharedType(values: readonly Printed[]): DataType | undefined {
  const [first, ...others] = values
    .filter(({ literal }) => literal?.kind !== "NULL_LITERAL")
    .map(({ type }) => type);
  const agrees = (type?: DataType): boolean =>
    type !== undefined &&
    first !== undefined &&
    (type.kind === first.kind || (isIntegral(type) && isIntegral(first)));
  return others.every(agrees) ? first : numberType([first, ...others]);
}
