// A value in Parquet's variant encoding, as a cell.
import { unsupported } from "../../base/errors";
import type { SIMPLE_KINDS } from "../../model/schema";
import { type Cell, decimalText, scalarText, shortestFloat, signedFromBytes } from "../../model/value";

/** By type id, the primitives that are stored as an integer: the type to show each as, and its size in bytes. */
const COUNTED = new Map<number, readonly [(typeof SIMPLE_KINDS)[number], number]>([
  [6, ["long", 8]],
  [11, ["date", 4]],
  [12, ["timestamptz", 8]],
  [13, ["timestamp", 8]],
  [17, ["time", 8]],
  [18, ["timestamptz_ns", 8]],
  [19, ["timestamp_ns", 8]],
]);

export function littleEndian(bytes: Uint8Array): bigint {
  return signedFromBytes(bytes.toReversed());
}

export function floatCell(value: number, kind: "float" | "double"): Cell {
  if (!Number.isFinite(value)) return String(value);
  return kind === "float" ? shortestFloat(value) : value;
}

function primitiveCell(id: number, body: Buffer): Cell {
  const counted = COUNTED.get(id);
  if (counted !== undefined)
    return scalarText({ kind: counted[0] }, littleEndian(body.subarray(0, counted[1])));
  switch (id) {
    case 0:
      return null;
    case 1:
    case 2:
      return id === 1;
    case 3:
    case 4:
    case 5:
      return body.readIntLE(0, 2 ** (id - 3));
    case 7:
      return floatCell(body.readDoubleLE(), "double");
    case 8:
    case 9:
    case 10:
      return decimalText(littleEndian(body.subarray(1, 1 + 2 ** (id - 6))), body.readUInt8());
    case 14:
      return floatCell(body.readFloatLE(), "float");
    case 15:
    case 16:
      return body.toString(id === 15 ? "hex" : "utf8", 4, 4 + body.readUInt32LE());
    case 20:
      return scalarText({ kind: "uuid" }, body.subarray(0, 16));
    default:
      throw unsupported(`Spark sent a variant of the unknown type ${id}.`, "Select it with to_json(…).");
  }
}

function keyAt(metadata: Buffer, id: number): string {
  const width = (metadata.readUInt8() >> 6) + 1;
  const entry = (index: number): number => metadata.readUIntLE(1 + index * width, width);
  const texts = 1 + (entry(0) + 2) * width;
  return metadata.toString("utf8", texts + entry(id + 1), texts + entry(id + 2));
}

export function variantCell(metadata: Buffer, value: Buffer): Cell {
  const [basicType, header, body] = [value.readUInt8() & 3, value.readUInt8() >> 2, value.subarray(1)];
  if (basicType === 0) return primitiveCell(header, body);
  if (basicType === 1) return body.toString("utf8", 0, header);

  const isObject = basicType === 2;
  const countWidth = header & (isObject ? 0b10000 : 0b100) ? 4 : 1;
  const [idWidth, offsetWidth] = [isObject ? ((header >> 2) & 3) + 1 : 0, (header & 3) + 1];
  const count = body.readUIntLE(0, countWidth);
  const offsets = countWidth + count * idWidth;
  const values = body.subarray(offsets + (count + 1) * offsetWidth);
  const items = Array.from({ length: count }, (_, index) =>
    variantCell(metadata, values.subarray(body.readUIntLE(offsets + index * offsetWidth, offsetWidth))),
  );
  if (!isObject) return items;
  return Object.fromEntries(
    items.map((item, index) => [
      keyAt(metadata, body.readUIntLE(countWidth + index * idWidth, idWidth)),
      item,
    ]),
  );
}
