// Decodes the minimums and maximums in a Parquet footer, for display.
import { NANOS_PER_SECOND, SECONDS_PER_DAY, dateText, timeText, timestampText } from "../../base/time";
import { decimalText, scalarText, shortestFloat, signedFromBytes } from "../../model/value";
import { textOrHex } from "../text";
import type { Annotation } from "./annotations";
import type { SchemaNode } from "./layout";

const TICKS_PER_SECOND = { MILLIS: 1000n, MICROS: 1_000_000n, NANOS: NANOS_PER_SECOND };
const JULIAN_DAY_OF_1970 = 2_440_588n;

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

/** A minimum or maximum as a JSON value. Bytes of the wrong length are returned as hex. */
export function boundOf({ physicalType = "", annotation }: SchemaNode, bytes: Buffer): Bound {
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
