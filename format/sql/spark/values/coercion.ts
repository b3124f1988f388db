// Which type Spark converts operands to, in ANSI mode.
import { MAX_DECIMAL_PRECISION } from "../../../model/schema";
import { notSpark } from "./errors";
import { type Typed, converted } from "./typed";
import {
  DOUBLE,
  INTERVAL_UNITS,
  LONG,
  STRING,
  type SparkType,
  arrayOf,
  asDecimal,
  decimalOf,
  intervalOf,
  isAnsiInterval,
  isDatetime,
  isFloating,
  isIntegral,
  isNested,
  isNumeric,
  isSameType,
  typeName,
} from "./types";

const WIDENING = ["byte", "short", "int", "long", "date", "timestamp_ntz", "timestamp"];

/** How Spark sees DuckDB's own types, and an Iceberg uuid. A sum of integers is a HUGEINT. */
const FOREIGN_TYPES = new Map<string, SparkType>([
  ...["UUID", "JSON"].map((name) => [name, STRING] as const),
  ...["HUGEINT", "UBIGINT", "UINTEGER", "USMALLINT", "UTINYINT"].map((name) => [name, LONG] as const),
]);

export function asSparkValue(value: Typed): Typed {
  const type = value.type.kind === "foreign" ? FOREIGN_TYPES.get(value.type.name) : undefined;
  return type === undefined ? value : { ...value, ...converted(value.sql, type) };
}

function widerNumber(left: SparkType, right: SparkType): SparkType {
  const [one, other] = [asDecimal(left), asDecimal(right)];
  if (one === undefined || other === undefined) return DOUBLE;
  const whole = Math.max(one.precision - one.scale, other.precision - other.scale);
  // Past 38 digits, the fraction gives way.
  const scale = Math.min(Math.max(one.scale, other.scale), MAX_DECIMAL_PRECISION - whole);
  return decimalOf(whole + scale, scale);
}

/** Beside another type, text is converted, and never the other way round. */
function besideText(type: SparkType): SparkType | undefined {
  if (isNumeric(type)) return isIntegral(type) ? LONG : DOUBLE;
  return isDatetime(type) || ["boolean", "binary"].includes(type.kind) ? type : undefined;
}

function widerNested(left: SparkType, right: SparkType, promotesText: boolean): SparkType | undefined {
  const wider = (one: SparkType, other?: SparkType): SparkType | undefined =>
    other && widerType(one, other, promotesText);
  if (left.kind === "array" && right.kind === "array") {
    const element = wider(left.element, right.element);
    return element && arrayOf(element);
  }
  if (left.kind === "map" && right.kind === "map") {
    const [key, value] = [widerType(left.key, right.key, false), wider(left.value, right.value)];
    return key && value && { kind: "map", key, value };
  }
  if (left.kind !== "struct" || right.kind !== "struct") return undefined;
  const members = left.members.flatMap(({ name, type }, index) => {
    const other = right.members[index];
    const common = other?.name.toLowerCase() === name.toLowerCase() ? wider(type, other.type) : undefined;
    return common === undefined ? [] : [{ name, type: common }];
  });
  const isWhole = members.length === left.members.length && members.length === right.members.length;
  return isWhole ? { kind: "struct", members } : undefined;
}

export function widerType(left: SparkType, right: SparkType, promotesText = true): SparkType | undefined {
  if (isSameType(left, right) || right.kind === "void") return left;
  if (left.kind === "void") return right;
  if ([isIntegral, isDatetime].some((isOfFamily) => isOfFamily(left) && isOfFamily(right)))
    return WIDENING.indexOf(left.kind) > WIDENING.indexOf(right.kind) ? left : right;
  if (isNumeric(left) && isNumeric(right))
    return [left, right].some(isFloating) ? DOUBLE : widerNumber(left, right);
  if (isAnsiInterval(left) && isAnsiInterval(right) && left.kind === right.kind) {
    const units = INTERVAL_UNITS.filter((unit) => [left.from, left.to, right.from, right.to].includes(unit));
    return intervalOf(units[0] ?? left.from, units.at(-1));
  }
  if (isNested(left)) return widerNested(left, right, promotesText);
  if (!promotesText) return undefined;
  if (left.kind === "string") return besideText(right);
  return right.kind === "string" ? besideText(left) : undefined;
}

/** The type that all the values are converted to. `owner` is for the error, if there is none. */
export function commonType(owner: string, types: readonly SparkType[], promotesText = true): SparkType {
  return types.reduce<SparkType>(
    (common, type) => {
      const wider = widerType(common, type, promotesText);
      if (wider !== undefined) return wider;
      const hasVariant = common.kind === "variant" || type.kind === "variant";
      throw notSpark(
        `${owner} cannot mix ${typeName(common)} with ${typeName(type)}.`,
        hasVariant ? "Cast the variant, as in payload:name::string." : "CAST one of them.",
      );
    },
    { kind: "void" },
  );
}

/** The first of some types that differ only in the names of members, which are then matched by position. */
export function positionalType(types: readonly SparkType[]): SparkType | undefined {
  const shapes = types.map((type) =>
    JSON.stringify(type, (key, value: unknown) => (key === "name" ? undefined : value)),
  );
  const [first] = types;
  return first !== undefined && isNested(first) && new Set(shapes).size === 1 ? first : undefined;
}

/** Whether Spark converts the one type to the other when it stores a value, or passes it to a function. */
export function isAssignable(from: SparkType, to: SparkType): boolean {
  if (from.kind === "void" || isSameType(from, to)) return true;
  if (from.kind === "array" && to.kind === "array") return isAssignable(from.element, to.element);
  if (from.kind === "map" && to.kind === "map")
    return isAssignable(from.key, to.key) && isAssignable(from.value, to.value);
  if (from.kind === "struct" && to.kind === "struct")
    return (
      from.members.length === to.members.length &&
      from.members.every(({ type }, index) => isAssignable(type, to.members[index]?.type ?? type))
    );
  if (to.kind === "string") return !isNested(from) && from.kind !== "foreign";
  return (
    [isNumeric, isDatetime].some((isOfFamily) => isOfFamily(from) && isOfFamily(to)) ||
    (isAnsiInterval(from) && from.kind === to.kind)
  );
}
