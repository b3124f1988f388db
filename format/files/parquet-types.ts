// Parquet's logical types: their names, and the values of their statistics.
import { SECONDS_PER_DAY, NANOS_PER_SECOND, dateText, timeText, timestampText } from "../time";
import { decimalText, scalarText, shortestFloat, signedFromBytes } from "../value";
import { textOrHex } from "./listing";
import type { Struct } from "../codec/thrift";

const TICKS_PER_SECOND = { MILLIS: 1000n, MICROS: 1_000_000n, NANOS: NANOS_PER_SECOND };
type Unit = keyof typeof TICKS_PER_SECOND;

/** By their ids in the union `LogicalType`. */
const PLAIN_TYPES = {
  1: "STRING",
  2: "MAP",
  3: "LIST",
  4: "ENUM",
  6: "DATE",
  11: "UNKNOWN",
  12: "JSON",
  13: "BSON",
  14: "UUID",
  15: "FLOAT16",
  16: "VARIANT",
  17: "GEOMETRY",
  18: "GEOGRAPHY",
} as const;

export type Annotation =
  | { readonly name: (typeof PLAIN_TYPES)[keyof typeof PLAIN_TYPES] | "INTERVAL" | "MAP_KEY_VALUE" }
  | { readonly name: "DECIMAL"; readonly precision: number; readonly scale: number }
  | { readonly name: "TIME" | "TIMESTAMP"; readonly unit: Unit; readonly isUtc: boolean }
  | { readonly name: "INT"; readonly bits: number; readonly isSigned: boolean };

const BITS = [8, 16, 32, 64];

/** In the order of the enum `ConvertedType`, which is all that old writers set. */
const CONVERTED_TYPES: readonly (Annotation | undefined)[] = [
  ...(["STRING", "MAP", "MAP_KEY_VALUE", "LIST", "ENUM"] as const).map((name) => ({ name })),
  undefined,
  { name: "DATE" },
  ...(["TIME", "TIMESTAMP"] as const).flatMap((name) =>
    (["MILLIS", "MICROS"] as const).map((unit) => ({ name, unit, isUtc: true })),
  ),
  ...[false, true].flatMap((isSigned) => BITS.map((bits) => ({ name: "INT", bits, isSigned }) as const)),
  ...(["JSON", "BSON", "INTERVAL"] as const).map((name) => ({ name })),
];
const CONVERTED_DECIMAL = 5;

/** Far beyond any writer's. Printing a decimal takes as many digits as its scale. */
const MOST_SCALE = 1000;
const JULIAN_DAY_OF_1970 = 2_440_588n;

function decimal(precision = 0, scale = 0): Annotation {
  if (scale < 0 || scale > MOST_SCALE) throw new Error(`a decimal has the scale ${scale}`);
  return { name: "DECIMAL", precision, scale };
}

function logicalAnnotation(union: Struct): Annotation | undefined {
  const { choice } = union;
  const details = union.struct(choice);
  if (details === undefined) return undefined;
  if (choice === 5) return decimal(details.number(2), details.number(1));
  if (choice === 10)
    return { name: "INT", bits: details.number(1) ?? 0, isSigned: details.boolean(2) === true };
  if (choice === 7 || choice === 8) {
    const unit = (["MILLIS", "MICROS", "NANOS"] as const)[(details.struct(2)?.choice ?? 0) - 1];
    return unit && { name: choice === 7 ? "TIME" : "TIMESTAMP", unit, isUtc: details.boolean(1) === true };
  }
  return choice in PLAIN_TYPES ? { name: PLAIN_TYPES[choice as keyof typeof PLAIN_TYPES] } : undefined;
}

/** Of a `SchemaElement`. */
export function annotationOf(element: Struct): Annotation | undefined {
  const [logical, converted = -1] = [element.struct(10), element.number(6)];
  return (
    (logical && logicalAnnotation(logical)) ??
    (converted === CONVERTED_DECIMAL
      ? decimal(element.number(8), element.number(7))
      : CONVERTED_TYPES[converted])
  );
}

export function annotationText(annotation: Annotation): string {
  switch (annotation.name) {
    case "DECIMAL":
      return `DECIMAL(${annotation.precision}, ${annotation.scale})`;
    case "TIME":
    case "TIMESTAMP":
      return `${annotation.name}(${annotation.unit}, ${annotation.isUtc ? "UTC" : "local"})`;
    case "INT":
      return `INT(${annotation.bits}, ${annotation.isSigned ? "signed" : "unsigned"})`;
    default:
      return annotation.name;
  }
}

export interface ColumnType {
  readonly physicalType?: string;
  readonly annotation?: Annotation;
}

/** Whether comparing its stored values as signed puts them in their true order. */
export function isSignedOrder({ physicalType = "", annotation }: ColumnType): boolean {
  const isUnsigned = annotation?.name === "INT" && !annotation.isSigned;
  return !isUnsigned && ["BOOLEAN", "INT32", "INT64", "FLOAT", "DOUBLE"].includes(physicalType);
}

type Bound = boolean | number | string;

function floatBound(value: number): Bound {
  return Number.isFinite(value) ? value : String(value);
}

function halfFloat(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 === 0 ? 1 : -1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

function integerBound(value: bigint, bits: number, annotation: Annotation | undefined): Bound {
  switch (annotation?.name) {
    case "DECIMAL":
      return decimalText(value, annotation.scale);
    case "DATE":
      return dateText(Number(value));
    case "TIME":
      return timeText(value, TICKS_PER_SECOND[annotation.unit]);
    case "TIMESTAMP":
      return timestampText(value, TICKS_PER_SECOND[annotation.unit]) + (annotation.isUtc ? "Z" : "");
    default: {
      const integer =
        annotation?.name === "INT" && !annotation.isSigned ? BigInt.asUintN(bits, value) : value;
      return bits === 64 ? String(integer) : Number(integer);
    }
  }
}

function bytesBound(bytes: Buffer, annotation: Annotation | undefined): Bound {
  if (annotation?.name === "DECIMAL") return decimalText(signedFromBytes(bytes), annotation.scale);
  if (annotation?.name === "FLOAT16" && bytes.length === 2)
    return floatBound(shortestFloat(halfFloat(bytes.readUInt16LE())));
  if (["STRING", "ENUM", "JSON"].includes(annotation?.name ?? "")) return textOrHex(bytes);
  return scalarText({ kind: annotation?.name === "UUID" ? "uuid" : "binary" }, bytes);
}

/** A minimum or maximum as JSON has values. Bytes of the wrong length come back as hex. */
export function boundOf({ physicalType = "", annotation }: ColumnType, bytes: Buffer): Bound {
  switch (`${physicalType} ${bytes.length}`) {
    case "BOOLEAN 1":
      return bytes[0] !== 0;
    case "INT32 4":
      return integerBound(BigInt(bytes.readInt32LE()), 32, annotation);
    case "INT64 8":
      return integerBound(bytes.readBigInt64LE(), 64, annotation);
    case "INT96 12": {
      const days = BigInt(bytes.readInt32LE(8)) - JULIAN_DAY_OF_1970;
      return timestampText(
        days * SECONDS_PER_DAY * NANOS_PER_SECOND + bytes.readBigInt64LE(),
        NANOS_PER_SECOND,
      );
    }
    case "FLOAT 4":
      return floatBound(shortestFloat(bytes.readFloatLE()));
    case "DOUBLE 8":
      return floatBound(bytes.readDoubleLE());
    default:
      return physicalType.endsWith("BYTE_ARRAY")
        ? bytesBound(bytes, annotation)
        : `0x${bytes.toString("hex")}`;
  }
}
