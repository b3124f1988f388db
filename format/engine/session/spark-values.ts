// Spark's types in DuckDB, and the functions of the translator that JavaScript computes.
import * as duck from "@duckdb/node-api";
import { TableError, messageOf } from "../../base/errors";
import { adviceText } from "../../sql/duckdb/sql-text";
import type { Datum, NativeFunction } from "../../sql/spark/values/typed";
import {
  type SimpleKind,
  type SparkType,
  arrayOf,
  decimalOf,
  isAnsiInterval,
} from "../../sql/spark/values/types";
import type { Session } from "./session";
import { scalarFromEngine } from "./values";

const SIMPLE_TYPES: Readonly<Record<SimpleKind, duck.DuckDBType>> = {
  void: duck.SQLNULL,
  boolean: duck.BOOLEAN,
  byte: duck.TINYINT,
  short: duck.SMALLINT,
  int: duck.INTEGER,
  long: duck.BIGINT,
  float: duck.FLOAT,
  double: duck.DOUBLE,
  string: duck.VARCHAR,
  binary: duck.BLOB,
  date: duck.DATE,
  timestamp: duck.TIMESTAMPTZ,
  timestamp_ntz: duck.TIMESTAMP,
  interval: duck.INTERVAL,
  variant: duck.VARIANT,
};

export function sparkTypeOf(type: duck.DuckDBType): SparkType {
  const { DuckDBTypeId: TypeId } = duck;
  if (type.typeId === TypeId.DECIMAL) return decimalOf(type.width, type.scale);
  if (type.typeId === TypeId.LIST) return arrayOf(sparkTypeOf(type.valueType));
  if (type.typeId === TypeId.MAP)
    return { kind: "map", key: sparkTypeOf(type.keyType), value: sparkTypeOf(type.valueType) };
  if (type.typeId === TypeId.STRUCT && !type.entryNames.includes(""))
    return {
      kind: "struct",
      members: type.entryTypes.map((entry, at) => ({
        name: type.entryNames[at] ?? "",
        type: sparkTypeOf(entry),
      })),
    };
  const kind = (Object.keys(SIMPLE_TYPES) as SimpleKind[]).find(
    (each) => SIMPLE_TYPES[each].typeId === type.typeId,
  );
  return kind === undefined || type.alias !== undefined
    ? { kind: "foreign", name: type.alias ?? type.toString() }
    : { kind };
}

function duckDbTypeOf(type: SparkType): duck.DuckDBType {
  if (isAnsiInterval(type)) return duck.INTERVAL;
  if (type.kind === "decimal") return duck.DECIMAL(type.precision, type.scale);
  if (type.kind === "array") return duck.LIST(duckDbTypeOf(type.element));
  if (type.kind === "map") return duck.MAP(duckDbTypeOf(type.key), duckDbTypeOf(type.value));
  if (type.kind === "struct")
    return new duck.DuckDBStructType(
      type.members.map(({ name }) => name),
      type.members.map((member) => duckDbTypeOf(member.type)),
    );
  // The library cannot read or write a vector of DuckDB's null type.
  return type.kind === "foreign" || type.kind === "void" ? duck.INTEGER : SIMPLE_TYPES[type.kind];
}

function fromEngine(type: SparkType, value: duck.DuckDBValue | undefined = null): Datum {
  if (value instanceof duck.DuckDBIntervalValue)
    return type.kind === "year-month"
      ? value.months
      : type.kind === "day-time"
        ? BigInt(value.days) * 86_400_000_000n + value.micros
        : [value.months, value.days, value.micros];
  if (value instanceof duck.DuckDBListValue && type.kind === "array")
    return value.items.map((item) => fromEngine(type.element, item));
  if (value instanceof duck.DuckDBMapValue && type.kind === "map")
    return value.entries.map((entry) => [
      fromEngine(type.key, entry.key),
      fromEngine(type.value, entry.value),
    ]);
  if (value instanceof duck.DuckDBStructValue && type.kind === "struct")
    return type.members.map((member) => fromEngine(member.type, value.entries[member.name]));
  return scalarFromEngine(value);
}

function isList(value: Datum): value is readonly Datum[] {
  return Array.isArray(value);
}

function toEngine(type: SparkType, value: Datum | undefined = null): duck.DuckDBValue {
  if (value instanceof Uint8Array) return duck.blobValue(value);
  if (isList(value)) {
    if (type.kind === "array") return duck.listValue(value.map((item) => toEngine(type.element, item)));
    if (type.kind === "struct")
      return duck.structValue(
        Object.fromEntries(type.members.map((member, at) => [member.name, toEngine(member.type, value[at])])),
      );
    if (type.kind !== "map") throw new Error(`a ${type.kind} cannot hold a nested value`);
    return duck.mapValue(
      value
        .filter(isList)
        .map(([key, item]) => ({ key: toEngine(type.key, key), value: toEngine(type.value, item) })),
    );
  }
  if (typeof value === "number" && type.kind === "date") return duck.dateValue(value);
  if (typeof value === "number" && type.kind === "year-month") return duck.intervalValue(value, 0, 0n);
  if (typeof value !== "bigint") return value;
  if (type.kind === "decimal") return duck.decimalValue(value, type.precision, type.scale);
  if (type.kind === "day-time") return duck.intervalValue(0, 0, value);
  if (type.kind === "timestamp") return duck.timestampTZValue(value);
  return type.kind === "timestamp_ntz" ? duck.timestampValue(value) : value;
}

/** Makes the function callable from SQL, and returns its name there. */
export function defineNative(
  session: Session,
  { gives, takesNulls = false, compute }: NativeFunction,
  takes: readonly SparkType[],
): string {
  const name = session.uniqueName("function");
  const call = compute as (...values: Datum[]) => Datum;
  session.define(
    duck.DuckDBScalarFunction.create({
      name,
      parameterTypes: takes.map(duckDbTypeOf),
      returnType: duckDbTypeOf(gives),
      specialHandling: takesNulls,
      mainFunction(info, input, output) {
        const columns = takes.map((type, at) => ({ type, vector: input.getColumnVector(at) }));
        try {
          for (let row = 0; row < input.rowCount; row++) {
            const values = columns.map(({ type, vector }) => fromEngine(type, vector.getItem(row)));
            output.setItem(
              row,
              takesNulls || !values.includes(null) ? toEngine(gives, call(...values)) : null,
            );
          }
          output.flush();
        } catch (error) {
          const code = error instanceof TableError && error.code === "invalid" ? error.code : undefined;
          info.setError(
            messageOf(error) +
              (error instanceof TableError
                ? adviceText({ remedy: error.remedy, isLimit: error.isLimit, code })
                : ""),
          );
        }
      },
    }),
  );
  return name;
}
