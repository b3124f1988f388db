// Types as Spark's casts and schema strings write them.
import { TableError } from "../../../base/errors";
import { Cursor } from "../../cursor";
import { readType } from "../../types";
import { notSpark, untranslated } from "../values/errors";
import {
  INTERVAL_UNITS,
  type IntervalUnit,
  type Member,
  STRING,
  type SimpleKind,
  type SparkType,
  arrayOf,
  columnType,
  intervalOf,
} from "../values/types";

const NAMES: Readonly<Record<SimpleKind, readonly string[]>> = {
  void: ["VOID"],
  boolean: ["BOOLEAN"],
  byte: ["TINYINT", "BYTE"],
  short: ["SMALLINT", "SHORT"],
  int: ["INT", "INTEGER"],
  long: ["BIGINT", "LONG"],
  float: ["FLOAT", "REAL"],
  double: ["DOUBLE"],
  string: ["STRING"],
  binary: ["BINARY"],
  date: ["DATE"],
  timestamp_ntz: ["TIMESTAMP_NTZ", "TIMESTAMP WITHOUT TIME ZONE"],
  timestamp: ["TIMESTAMP", "TIMESTAMP_LTZ"],
  interval: ["INTERVAL"],
  variant: ["VARIANT"],
};

export function acceptUnit(cursor: Cursor): IntervalUnit | undefined {
  return INTERVAL_UNITS.find((unit) => cursor.accept(unit.toUpperCase()));
}

function readMember(cursor: Cursor): Member {
  const name = cursor.name("a field's name");
  cursor.accept(":");
  const type = readSparkType(cursor);
  if (cursor.accept("NOT NULL")) throw untranslated("NOT NULL in a type");
  if (cursor.accept("COMMENT")) cursor.string();
  return { name, type };
}

function readNested(cursor: Cursor): SparkType | undefined {
  if (cursor.accept("ARRAY <")) return arrayOf(readSparkType(cursor));
  if (cursor.accept("STRUCT <")) return { kind: "struct", members: cursor.list(readMember) };
  if (!cursor.accept("MAP <")) return undefined;
  const key = readSparkType(cursor);
  cursor.expect(",");
  return { kind: "map", key, value: readSparkType(cursor) };
}

/** Undefined, with nothing taken, if no type of Spark's comes next. */
export function acceptSparkType(cursor: Cursor): SparkType | undefined {
  const nested = readNested(cursor);
  if (nested !== undefined) {
    cursor.expect(">");
    return nested;
  }
  if (["DECIMAL", "DEC", "NUMERIC"].some((name) => cursor.sees(name))) return columnType(readType(cursor));
  // A cast ignores the length.
  if (cursor.accept("VARCHAR (", "CHAR (", "CHARACTER (")) {
    cursor.integer("a length");
    cursor.expect(")");
    return STRING;
  }
  const kind = (Object.keys(NAMES) as SimpleKind[]).find((each) => cursor.accept(...NAMES[each]));
  const from = kind === "interval" ? acceptUnit(cursor) : undefined;
  if (from === undefined) return kind && { kind };
  return intervalOf(from, cursor.accept("TO") ? acceptUnit(cursor) : from);
}

export function readSparkType(cursor: Cursor): SparkType {
  const type = acceptSparkType(cursor);
  if (type === undefined) throw cursor.unexpected("a type such as STRING, INT, DECIMAL(9, 2) or DATE");
  return type;
}

/** A schema in a string: a type, or a list of fields such as `id INT, name STRING`. */
export function parseSchema(text: string): SparkType {
  const readFields = (cursor: Cursor): SparkType => ({ kind: "struct", members: cursor.list(readMember) });
  for (const read of [readSparkType, readFields])
    try {
      const cursor = new Cursor(text);
      const type = read(cursor);
      if (cursor.peek() === undefined) return type;
    } catch (error) {
      if (!(error instanceof TableError) || error.code !== "invalid") throw error;
    }
  throw notSpark(
    `'${text.slice(0, 80)}' is neither a type nor a list of fields.`,
    "Write one such as 'ARRAY<INT>' or 'id INT, name STRING'.",
  );
}
