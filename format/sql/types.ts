// Column types as SQL writes them: Spark's names, and Iceberg's own.
import { invalid } from "../base/errors";
import {
  type DataType,
  type Field,
  type LeafType,
  MAX_DECIMAL_PRECISION,
  NO_FIELD_ID,
  SIMPLE_KINDS,
  isFloating,
  isIntegral,
} from "../model/schema";
import { Cursor } from "./cursor";

type SimpleKind = (typeof SIMPLE_KINDS)[number];

interface SizedText {
  readonly kind: "string";
  readonly sized: string;
}

/** In Spark, and so here, TIMESTAMP is an instant. */
const ALIASES = new Map<string, SimpleKind>([
  ["bool", "boolean"],
  ["tinyint", "byte"],
  ["smallint", "short"],
  ["integer", "int"],
  ["bigint", "long"],
  ["real", "float"],
  ["void", "unknown"],
  ["timestamp", "timestamptz"],
  ["timestamp_ltz", "timestamptz"],
  ["timestamp_ntz", "timestamp"],
  ...["varchar", "char", "text"].map((name) => [name, "string"] as const),
]);

export function isNumeric(type: DataType): boolean {
  return isIntegral(type) || isFloating(type) || type.kind === "decimal";
}

function decimalType(cursor: Cursor): LeafType {
  const [precision = 10, scale = 0, extra] = cursor.sees("(")
    ? cursor.enclosedList(() => Number(cursor.integer()))
    : [];
  const isPossible = precision >= 1 && precision <= MAX_DECIMAL_PRECISION && scale >= 0 && scale <= precision;
  if (!isPossible || extra !== undefined) {
    throw invalid(
      `DECIMAL(${precision}, ${scale}) is not a possible type.`,
      `Give a precision from 1 to ${MAX_DECIMAL_PRECISION}, and a scale from 0 to the precision.`,
    );
  }
  return { kind: "decimal", precision, scale };
}

function fixedType(cursor: Cursor): LeafType {
  cursor.expect("(", "[");
  const length = Number(cursor.integer());
  cursor.expect(")", "]");
  if (length < 1 || length > 0x7fffffff)
    throw invalid(`FIXED(${length}) is not a possible type.`, "Give a length of at least 1.");
  return { kind: "fixed", length };
}

const EDGE_ALGORITHMS = ["SPHERICAL", "VINCENTY", "THOMAS", "ANDOYER", "KARNEY"];

/** `GEOMETRY('EPSG:3857')`, or `GEOGRAPHY('OGC:CRS84', karney)`. */
function spatialType(cursor: Cursor, kind: "geometry" | "geography"): LeafType {
  if (!cursor.accept("(")) return { kind };
  const crs = cursor.string("a coordinate reference system in single quotes, such as 'EPSG:3857'");
  if (!/^[^\s,(){}]+$/.test(crs))
    throw invalid(`'${crs}' does not name a coordinate reference system.`, "Give an id such as 'EPSG:3857'.");
  const parameters = [crs];
  if (kind === "geography") {
    const algorithm = cursor.accept(",")
      ? cursor.textOf(() => cursor.expect(...EDGE_ALGORITHMS))
      : "spherical";
    parameters.push(algorithm.toLowerCase());
  }
  cursor.expect(")");
  return { kind, parameters: parameters.join(", ") };
}

function member(cursor: Cursor, name: string): Field {
  const type = readType(cursor);
  return { id: NO_FIELD_ID, name, type, required: cursor.accept("NOT NULL") || name === "key" };
}

function structMember(cursor: Cursor): Field {
  const name = cursor.name("a field's name");
  cursor.accept(":");
  const type = readType(cursor);
  const required = cursor.accept("NOT NULL");
  const doc = cursor.accept("COMMENT") ? cursor.string() : undefined;
  return { id: NO_FIELD_ID, name, type, required, doc };
}

function inAngles<T>(cursor: Cursor, read: () => T): T {
  cursor.expect("<");
  const result = read();
  cursor.expect(">");
  return result;
}

/** The fields of a nested type come back without ids. */
export function readType(cursor: Cursor): DataType {
  if (cursor.accept("STRUCT"))
    return { kind: "struct", fields: inAngles(cursor, () => cursor.list(structMember)) };
  if (cursor.accept("ARRAY", "LIST"))
    return { kind: "list", element: inAngles(cursor, () => member(cursor, "element")) };
  if (cursor.accept("MAP")) {
    return inAngles(cursor, () => {
      const key = member(cursor, "key");
      cursor.expect(",");
      return { kind: "map", key, value: member(cursor, "value") };
    });
  }
  if (cursor.accept("DECIMAL", "NUMERIC", "DEC")) return decimalType(cursor);
  if (cursor.accept("FIXED")) return fixedType(cursor);
  if (cursor.accept("GEOMETRY")) return spatialType(cursor, "geometry");
  if (cursor.accept("GEOGRAPHY")) return spatialType(cursor, "geography");
  if (cursor.accept("TIMESTAMP WITHOUT TIME ZONE")) return { kind: "timestamp" };
  if (cursor.accept("TIMESTAMP WITH TIME ZONE")) return { kind: "timestamptz" };

  const written = cursor.take("a type", "word");
  const name = written.toLowerCase();
  const kind = ALIASES.get(name) ?? SIMPLE_KINDS.find((candidate) => candidate === name);
  if (kind === undefined) {
    throw invalid(
      `${written} is not a column type.`,
      "Use one such as STRING, INT, BIGINT, DOUBLE, DECIMAL(9, 2), DATE or TIMESTAMP.",
    );
  }
  if (kind !== "string" || !cursor.sees("(")) return { kind };
  const length = cursor.enclosedList(() => cursor.integer()).join();
  const type: SizedText = { kind, sized: `${name === "char" ? name : "varchar"}(${length})` };
  return type;
}

/** `varchar(n)` or `char(n)`, for a string that was written so. Delta keeps the length. Iceberg has none. */
export function sizedTextOf(type: DataType): string | undefined {
  return (type as Partial<SizedText>).sized;
}

export function parseType(text: string): DataType {
  const cursor = new Cursor(text);
  const type = readType(cursor);
  cursor.expectEnd();
  return type;
}
