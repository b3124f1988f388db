// Decodes Parquet's variant encoding.
import { unsupported } from "../base/errors";
import { type DataType, MAX_DECIMAL_PRECISION, type SIMPLE_KINDS, type Scalar } from "../model/schema";
import { signedFromBytes } from "../model/value";

/** Makes something of each part of a variant, from the leaves up. */
interface VariantVisitor<Result> {
  readonly null: Result;
  /** Integers of up to 32 bits are ints. A long, a decimal (unscaled), a date and a time are bigints. */
  scalar(type: DataType, value: Scalar): Result;
  array(items: Result[]): Result;
  object(entries: [string, Result][]): Result;
}

/** By type id, the primitives that are stored as an integer: the type of each, and its size in bytes. */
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

function primitive(id: number, body: Buffer): [DataType, Scalar] {
  const counted = COUNTED.get(id);
  if (counted !== undefined) return [{ kind: counted[0] }, littleEndian(body.subarray(0, counted[1]))];
  switch (id) {
    case 1:
    case 2:
      return [{ kind: "boolean" }, id === 1];
    case 3:
    case 4:
    case 5:
      return [{ kind: "int" }, body.readIntLE(0, 2 ** (id - 3))];
    case 7:
      return [{ kind: "double" }, body.readDoubleLE()];
    case 8:
    case 9:
    case 10:
      return [
        { kind: "decimal", precision: MAX_DECIMAL_PRECISION, scale: body.readUInt8() },
        littleEndian(body.subarray(1, 1 + 2 ** (id - 6))),
      ];
    case 14:
      return [{ kind: "float" }, body.readFloatLE()];
    case 15:
      return [{ kind: "binary" }, body.subarray(4, 4 + body.readUInt32LE())];
    case 16:
      return [{ kind: "string" }, body.toString("utf8", 4, 4 + body.readUInt32LE())];
    case 20:
      return [{ kind: "uuid" }, body.subarray(0, 16)];
    default:
      throw unsupported(`A variant holds the unknown type ${id}.`, "Select it with to_json(…) on Spark.");
  }
}

function keyAt(metadata: Buffer, id: number): string {
  const width = (metadata.readUInt8() >> 6) + 1;
  const entry = (index: number): number => metadata.readUIntLE(1 + index * width, width);
  const texts = 1 + (entry(0) + 2) * width;
  return metadata.toString("utf8", texts + entry(id + 1), texts + entry(id + 2));
}

export function decodeVariant<Result>(
  metadata: Buffer,
  value: Buffer,
  visitor: VariantVisitor<Result>,
): Result {
  const [basicType, header, body] = [value.readUInt8() & 3, value.readUInt8() >> 2, value.subarray(1)];
  if (basicType === 0) return header === 0 ? visitor.null : visitor.scalar(...primitive(header, body));
  if (basicType === 1) return visitor.scalar({ kind: "string" }, body.toString("utf8", 0, header));

  const isObject = basicType === 2;
  const countWidth = header & (isObject ? 0b10000 : 0b100) ? 4 : 1;
  const [idWidth, offsetWidth] = [isObject ? ((header >> 2) & 3) + 1 : 0, (header & 3) + 1];
  const count = body.readUIntLE(0, countWidth);
  const offsets = countWidth + count * idWidth;
  const values = body.subarray(offsets + (count + 1) * offsetWidth);
  const items = Array.from({ length: count }, (_, index) =>
    decodeVariant(
      metadata,
      values.subarray(body.readUIntLE(offsets + index * offsetWidth, offsetWidth)),
      visitor,
    ),
  );
  if (!isObject) return visitor.array(items);
  return visitor.object(
    items.map((item, index) => [
      keyAt(metadata, body.readUIntLE(countWidth + index * idWidth, idWidth)),
      item,
    ]),
  );
}
