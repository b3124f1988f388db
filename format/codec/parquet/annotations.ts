// Parquet's logical types, and the converted types that came before them. The numbers are from parquet.thrift.
import { isDeepStrictEqual } from "node:util";
import { DecodeError } from "../../base/errors";
import type { Struct } from "./thrift";

type Unit = "MILLIS" | "MICROS" | "NANOS";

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
const MAX_SCALE = 1000;

function decimal(precision = 0, scale = 0): Annotation {
  if (scale < 0 || scale > MAX_SCALE) throw new DecodeError(`a decimal has the scale ${scale}`);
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

/** What a `SchemaElement` says to a reader that knows only converted types. */
export function convertedAnnotationOf(element: Struct): Annotation | undefined {
  const converted = element.number(6) ?? -1;
  return converted === CONVERTED_DECIMAL
    ? decimal(element.number(8), element.number(7))
    : CONVERTED_TYPES[converted];
}

/** Of a `SchemaElement`. Its logical type outranks its converted type. */
export function annotationOf(element: Struct): Annotation | undefined {
  const logical = element.struct(10);
  return (logical && logicalAnnotation(logical)) ?? convertedAnnotationOf(element);
}

/** The annotation's number in the enum `ConvertedType`. The newer annotations have none. */
export function convertedTypeOf(annotation: Annotation): number | undefined {
  if (annotation.name === "DECIMAL") return CONVERTED_DECIMAL;
  const index = CONVERTED_TYPES.findIndex((converted) => isDeepStrictEqual(converted, annotation));
  return index < 0 ? undefined : index;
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
