// How a value is converted to the type of the column that stores it.
import type { FormatName } from "../../model/version";
import { isSameName } from "../duckdb/tree";
import { settled } from "./analysis/readings";
import { cast } from "./casts/cast";
import { asSparkValue, isAssignable } from "./values/coercion";
import { notSpark, untranslated } from "./values/errors";
import { eachElement, membersOf, structOf } from "./values/nested";
import { type Environment, type Typed, converted, typed } from "./values/typed";
import { type SparkType, holds, isFloating, isNested, typeName } from "./values/types";
import { fixedOffset } from "./calendar/zones";

export interface Destination {
  readonly name: string;
  readonly type: SparkType;
  readonly format?: FormatName;
  /** Whether a struct's members are matched by name, as in UPDATE and MERGE. */
  readonly isByName?: boolean;
}

/** Spark matches a struct's members by position in some kinds of INSERT, and by name in others. */
function isReordered(from: SparkType, to: SparkType): boolean {
  if (from.kind === "array" && to.kind === "array") return isReordered(from.element, to.element);
  if (from.kind === "map" && to.kind === "map")
    return isReordered(from.key, to.key) || isReordered(from.value, to.value);
  if (from.kind !== "struct" || to.kind !== "struct") return false;
  const names = to.members.map(({ name }) => name.toLowerCase());
  return from.members.some(({ name, type }, at) => {
    const [place, wanted] = [names.indexOf(name.toLowerCase()), to.members[at]];
    return (place >= 0 && place !== at) || (wanted !== undefined && isReordered(type, wanted.type));
  });
}

/** The value, with the members of each struct in the order of the column's. */
function matchedByName(value: Typed, to: SparkType, column: string): Typed {
  const { sql, type } = value;
  if (type.kind === "array" && to.kind === "array" && holds(type, ({ kind }) => kind === "struct"))
    return eachElement(sql, type.element, (element) => matchedByName(element, to.element, column));
  if (type.kind !== "struct" || to.kind !== "struct") return value;
  const given = membersOf(value);
  const members = to.members.flatMap(({ name, type: wanted }) => {
    const member = given.find((each) => isSameName(each.name ?? "", name));
    return member === undefined ? [] : { ...matchedByName(member, wanted, column), name };
  });
  if (members.length !== given.length || members.length !== to.members.length)
    throw notSpark(
      `${column} needs a ${typeName(to)}, and Spark matches the fields of ${typeName(type)} to it by name.`,
      "Give each field its name, with named_struct. Nothing was written.",
    );
  const struct = structOf(members);
  return typed(`(CASE WHEN ${sql} IS NOT NULL THEN ${struct.sql} END)`, struct.type);
}

/** As Spark stores it. Delta takes any cast, and Iceberg only the safe ones. */
export function storedBySpark(
  given: Typed,
  { name, type, format, isByName = false }: Destination,
  environment: Environment,
): Typed {
  // These have no type in Spark, or are text there, and are checked as they are written.
  if (holds(type, ({ kind }) => kind === "foreign")) return given;
  const value = isByName ? matchedByName(asSparkValue(given), type, name) : asSparkValue(given);
  if (isReordered(value.type, type))
    throw untranslated(`a struct for ${name} whose fields are in another order than the column's`);
  if (format === "iceberg" && !isAssignable(value.type, type))
    throw notSpark(
      `${name} is ${typeName(type)}, and Spark does not store a ${typeName(value.type)} in it.`,
      `Write CAST(… AS ${typeName(type).toUpperCase()}). Nothing was written.`,
    );
  return cast(value, type, environment);
}

/** With no dialect chosen. The dialects store a value alike, except as text, or as a time that the clocks repeat. */
export function storedAlike(value: Typed, { name, type }: Destination, environment: Environment): Typed {
  const { kind } = value.type;
  const isLocalTime = kind === "string" || kind === "timestamp_ntz";
  if (type.kind === "timestamp" && isLocalTime && fixedOffset(environment.zone) === undefined)
    return settled({
      value: converted(value.sql, type),
      spark: cast(value, type, environment),
      doubt: `The time for ${name}`,
    }).value;
  if (
    type.kind !== "string" ||
    !(isFloating(value.type) || isNested(value.type) || kind === "timestamp" || kind === "binary")
  )
    return value;
  return settled({
    value: converted(value.sql, type),
    spark: cast(value, type, environment),
    doubt: `The text for ${name}`,
  }).value;
}
