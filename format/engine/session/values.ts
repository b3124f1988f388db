// Converts values to and from DuckDB's, and loads them into tables and functions of a session.
import * as duck from "@duckdb/node-api";
import { present } from "../../base/errors";
import type { DerivedValue } from "../../model/file-layout";
import type { DataType, Field, Scalar, Value } from "../../model/schema";
import { asBuffer, isComposite } from "../../model/value";
import { fieldSql, literal, positionalNames, sqlType } from "../../sql/duckdb/sql-text";
import type { Session } from "./session";

/** The most rows that DuckDB takes at once. */
const CHUNK_ROWS = 2048;

function scalarToEngine(type: DataType, value: Scalar): duck.DuckDBValue {
  if (value instanceof Uint8Array) {
    if (type.kind !== "uuid") return duck.blobValue(value);
    return duck.DuckDBUUIDValue.fromUint128(BigInt(`0x${asBuffer(value).toString("hex")}`));
  }
  switch (type.kind) {
    case "decimal":
      return duck.decimalValue(BigInt(value), type.precision, type.scale);
    case "date":
      return duck.dateValue(Number(value));
    case "time":
      return duck.timeValue(BigInt(value));
    case "timestamp":
      return duck.timestampValue(BigInt(value));
    case "timestamptz":
      return duck.timestampTZValue(BigInt(value));
    case "timestamp_ns":
      return duck.timestampNanosValue(BigInt(value));
    case "timestamptz_ns":
      return new duck.DuckDBTimestampTZNanosecondsValue(BigInt(value));
    default:
      return value;
  }
}

function toEngine(type: DataType, value: Value): duck.DuckDBValue {
  if (value === null) return null;
  if (!isComposite(value)) return scalarToEngine(type, value);
  if (type.kind === "list") return duck.listValue(value.map((item) => toEngine(type.element.type, item)));
  if (type.kind === "struct") {
    const members = type.fields.map(
      (field, index) => [field.name, toEngine(field.type, value[index] ?? null)] as const,
    );
    return duck.structValue(Object.fromEntries(members));
  }
  if (type.kind !== "map") throw new Error(`a ${type.kind} cannot hold a nested value`);
  return duck.mapValue(
    value.filter(isComposite).map(([key = null, item = null]) => ({
      key: toEngine(type.key.type, key),
      value: toEngine(type.value.type, item),
    })),
  );
}

/** The value of a leaf type, in the units of `Scalar`. */
export function scalarFromEngine(value: duck.DuckDBValue): Scalar | null {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof duck.DuckDBDecimalValue) return value.value;
  if (value instanceof duck.DuckDBUUIDValue)
    return Buffer.from(value.toUint128().toString(16).padStart(32, "0"), "hex");
  if (value instanceof duck.DuckDBDateValue) return value.days;
  if (value instanceof duck.DuckDBBlobValue) return Buffer.from(value.bytes);
  if ("nanos" in value) return value.nanos;
  if ("micros" in value) return value.micros;
  throw new Error(`${value.toString()} is not a single value`);
}

/** Copies rows into a new table with the columns `c0, c1, …`, and returns its name. */
export async function loadRows(
  session: Session,
  fields: readonly Pick<Field, "type">[],
  rows: Iterable<readonly Value[]> | AsyncIterable<readonly Value[]>,
): Promise<string> {
  const table = session.uniqueName("rows");
  const names = positionalNames(fields.length);
  await session.run(
    `CREATE TABLE ${table} (${fields.map(({ type }, index) => `${names[index] ?? ""} ${sqlType(type)}`).join(", ")})`,
  );

  const appender = await session.connection.createAppender(table);
  const types = fields.map((_, index) => appender.columnType(index));
  let batch: duck.DuckDBValue[][] = [];
  const flush = (): void => {
    const chunk = duck.DuckDBDataChunk.create(types);
    chunk.setRows(batch);
    appender.appendDataChunk(chunk);
    batch = [];
  };
  try {
    for await (const row of rows) {
      batch.push(fields.map(({ type }, index) => toEngine(type, row[index] ?? null)));
      if (batch.length === CHUNK_ROWS) flush();
    }
    if (batch.length > 0) flush();
  } finally {
    appender.closeSync();
  }
  return table;
}

/** `loadRows` for columns of simple types. */
export function loadSimpleRows(
  session: Session,
  kinds: readonly ("int" | "long" | "double" | "string")[],
  rows: Iterable<readonly Value[]>,
): Promise<string> {
  const fields = kinds.map((kind) => ({ type: { kind } }));
  return loadRows(session, fields, rows);
}

/** Copies each file's positions into a new table with the columns `file` and `pos`, and returns its name. */
export async function loadPositions(
  session: Session,
  files: readonly (readonly [index: number, positions: BigInt64Array])[],
): Promise<string> {
  const table = session.uniqueName("positions");
  await session.run(`CREATE TABLE ${table} (file INTEGER, pos BIGINT)`);
  const appender = await session.connection.createAppender(table);
  try {
    for (const [index, positions] of files) {
      for (let start = 0; start < positions.length; start += CHUNK_ROWS) {
        const part = positions.subarray(start, start + CHUNK_ROWS);
        const chunk = duck.DuckDBDataChunk.create([duck.INTEGER, duck.BIGINT], part.length);
        // The library sets only one value at a time, which takes ten times as long as filling its arrays.
        const [file, pos] = [chunk.getColumnVector(0), chunk.getColumnVector(1)];
        if (!(file instanceof duck.DuckDBIntegerVector && pos instanceof duck.DuckDBBigIntVector))
          throw new Error("DuckDB gave vectors of other types");
        (file["items"] as Int32Array).fill(index);
        (pos["items"] as BigInt64Array).set(part);
        file.flush();
        pos.flush();
        appender.appendDataChunk(chunk);
      }
    }
  } finally {
    appender.closeSync();
  }
  return table;
}

/** Makes a function of one value callable from SQL, and returns its name. Null gives null. */
export async function defineFunction(
  session: Session,
  resultType: DataType,
  compute: (value: Scalar) => Value,
): Promise<string> {
  const name = session.uniqueName("function");
  const { types } = await session.stream(`SELECT ${literal(resultType, null)}`);
  session.define(
    duck.DuckDBScalarFunction.create({
      name,
      parameterTypes: [duck.ANY],
      returnType: present(types[0], "a result type"),
      mainFunction(_info, input, output) {
        const values = input.getColumnVector(0);
        for (let row = 0; row < input.rowCount; row++) {
          const value = scalarFromEngine(values.getItem(row));
          output.setItem(row, value === null ? null : toEngine(resultType, compute(value)));
        }
        output.flush();
      },
    }),
  );
  return name;
}

/** SQL for a partition or sort value: its source field among the columns `c0, c1, …`, with its transform applied. */
export async function derivedSql(
  session: Session,
  fields: readonly Field[],
  key: DerivedValue,
): Promise<string> {
  const { fieldId, type, compute } = key;
  const source = present(fieldSql(fields, fieldId), `field ${fieldId}`);
  return compute === undefined ? source : `${await defineFunction(session, type, compute)}(${source})`;
}
