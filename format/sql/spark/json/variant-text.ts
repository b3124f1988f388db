// A variant as JSON, as Spark prints it.
import { dateText } from "../../../base/time";
import { decodeVariant } from "../../../codec/variant";
import type { DataType, Scalar } from "../../../model/schema";
import { asBuffer, scalarText, shortestFloat } from "../../../model/value";
import { localText } from "../calendar/time-text";
import { offsetAt, offsetText, toLocal } from "../calendar/zones";
import { untranslated } from "../values/errors";
import { doubleJson, stringJson } from "./print";

function scalarJson(type: DataType, value: Scalar, zone: string): string {
  if (value instanceof Uint8Array)
    return `"${type.kind === "uuid" ? scalarText(type, value) : asBuffer(value).toString("base64")}"`;
  switch (type.kind) {
    case "boolean":
    case "int":
    case "long":
      return String(value);
    case "float":
      return doubleJson(shortestFloat(Number(value)));
    case "double":
      return doubleJson(Number(value));
    case "decimal":
      return type.scale > 0 ? scalarText(type, value).replace(/\.?0*$/, "") : String(value);
    case "string":
      return stringJson(String(value));
    case "date":
      return `"${dateText(Number(value))}"`;
    case "timestamp":
      return `"${localText(BigInt(value))}"`;
    case "timestamptz":
      return `"${localText(toLocal(BigInt(value), zone))}${offsetText(offsetAt(BigInt(value), zone)).slice(0, 6)}"`;
    default:
      throw untranslated(`a variant that holds a ${type.kind}`);
  }
}

export function variantJson(metadata: Uint8Array, value: Uint8Array, zone: string): string {
  return decodeVariant<string>(asBuffer(metadata), asBuffer(value), {
    null: "null",
    scalar: (type, scalar) => scalarJson(type, scalar, zone),
    array: (items) => `[${items.join(",")}]`,
    object(entries) {
      const sorted = entries.toSorted(([one], [other]) => (one < other ? -1 : 1));
      return `{${sorted.map(([key, item]) => `${stringJson(key)}:${item}`).join(",")}}`;
    },
  });
}
