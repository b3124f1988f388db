// Iceberg's single-value serialisations: JSON for defaults, binary for bounds.
import { type Json, JsonDecimal, isArray, isObject, numberDigits } from "../../base/json";
import { SECONDS_PER_DAY } from "../../base/time";
import type { DataType, Scalar, Value } from "../../model/schema";
import {
  asBuffer,
  parseScalar,
  scalarText,
  signedFromBytes,
  signedToBytes,
  ticksPerSecond,
} from "../../model/value";

/** Undefined when the JSON is not a value of the type. */
export function valueFromJson(type: DataType, json: Json | undefined): Value | undefined {
  if (json === null) return null;
  switch (type.kind) {
    case "struct":
      if (!isObject(json)) return undefined;
      return allDefined(
        type.fields.map(({ id, type: memberType, initialDefault }) =>
          json[id] === undefined ? (initialDefault ?? null) : valueFromJson(memberType, json[id]),
        ),
      );
    case "list":
      return isArray(json)
        ? allDefined(json.map((item) => valueFromJson(type.element.type, item)))
        : undefined;
    case "map": {
      if (!isObject(json)) return undefined;
      const { keys, values } = json;
      if (!isArray(keys) || !isArray(values) || keys.length !== values.length) return undefined;
      return allDefined(
        keys.map((key, index) =>
          allDefined([valueFromJson(type.key.type, key), valueFromJson(type.value.type, values[index])]),
        ),
      );
    }
    case "boolean":
      return typeof json === "boolean" ? json : undefined;
    case "int":
    case "long":
    case "float":
    case "double":
      return parseScalar(type, numberDigits(json) ?? "");
    default:
      return typeof json === "string" ? parseScalar(type, json) : undefined;
  }
}

export function scalarToJson(type: DataType, value: Scalar): Json {
  const text = scalarText(type, value);
  switch (type.kind) {
    case "boolean":
    case "int":
    case "long":
      return value as boolean | number | bigint;
    case "float":
    case "double":
      // Iceberg's Java library refuses a whole number here.
      return new JsonDecimal(/[.e]/.test(text) ? text : `${text}.0`);
    case "timestamptz":
    case "timestamptz_ns":
      return text.replace("Z", "+00:00");
    default:
      return text;
  }
}

function allDefined(values: readonly (Value | undefined)[]): Value[] | undefined {
  const defined = values.filter((value) => value !== undefined);
  return defined.length === values.length ? defined : undefined;
}

const scratch = new DataView(new ArrayBuffer(8));

/** Faster than `readBigInt64LE`, which allocates three bigints. A scan reads two bounds of every file. */
function longFrom(bytes: Buffer): bigint {
  for (let at = 0; at < 8; at++) scratch.setUint8(at, bytes[at] ?? 0);
  return scratch.getBigInt64(0, true);
}

const strictUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * Undefined when the bytes are not a bound of the type. The length tells which type the column had when
 * the bound was written, as promotion does not rewrite manifests.
 */
export function decodeBound(type: DataType, stored: Uint8Array): Scalar | undefined {
  const bytes = asBuffer(stored);
  const int = bytes.length === 4 ? bytes.readInt32LE() : undefined;
  const long = bytes.length === 8 ? longFrom(bytes) : undefined;
  switch (type.kind) {
    case "boolean":
      return bytes.length === 1 ? bytes[0] !== 0 : undefined;
    case "int":
    case "date":
      // An older schema may be reading a bound that was written after a promotion.
      return type.kind === "int" && long !== undefined ? Number(long) : int;
    case "long":
      return int === undefined ? long : BigInt(int);
    case "float":
    case "double":
      if (int !== undefined) return bytes.readFloatLE();
      return long === undefined ? undefined : bytes.readDoubleLE();
    case "timestamp":
    case "timestamp_ns":
      return int === undefined ? long : BigInt(int) * SECONDS_PER_DAY * ticksPerSecond(type);
    case "time":
    case "timestamptz":
    case "timestamptz_ns":
      return long;
    case "decimal":
      return bytes.length === 0 ? undefined : signedFromBytes(bytes);
    case "string":
      try {
        return strictUtf8.decode(bytes);
      } catch {
        return undefined;
      }
    case "uuid":
    case "fixed":
    case "binary":
      return bytes;
    default:
      return undefined;
  }
}

export function encodeBound(type: DataType, value: Scalar): Buffer {
  if (value instanceof Uint8Array) return asBuffer(value);
  if (typeof value === "string") return Buffer.from(value, "utf8");
  if (typeof value === "boolean") return Buffer.of(Number(value));
  if (type.kind === "decimal") return signedToBytes(BigInt(value));

  const bytes = Buffer.alloc(type.kind === "int" || type.kind === "date" || type.kind === "float" ? 4 : 8);
  if (type.kind === "float") bytes.writeFloatLE(Number(value));
  else if (type.kind === "double") bytes.writeDoubleLE(Number(value));
  else if (bytes.length === 4) bytes.writeInt32LE(Number(value));
  else bytes.writeBigInt64LE(BigInt(value));
  return bytes;
}
