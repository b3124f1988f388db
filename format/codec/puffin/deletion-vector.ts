// Deletion vectors, which both formats store alike: a length, a magic number, a 64-bit Roaring bitmap, a checksum.
import { crc32 } from "node:zlib";
import { groupBy } from "../../base/collections";
import { DecodeError } from "../../base/errors";
import { ensureWithin } from "../../base/limits";
import { measureBitmap } from "./roaring-layout";

const MAGIC = 1681511377;

/** Early Delta writers stored big-endian counts, and a length in place of each key. */
const LEGACY_MAGIC = 1681511376;

/** Checks the length and checksum around a stored vector, and returns what they cover. Throws a `DecodeError`. */
export function unframeVector(stored: Buffer): Buffer {
  if (stored.length < 12 || stored.readUInt32BE(0) !== stored.length - 8) {
    throw new DecodeError("a deletion vector's length is wrong");
  }
  const body = stored.subarray(4, -4);
  if (crc32(body) !== stored.readUInt32BE(stored.length - 4))
    throw new DecodeError("a deletion vector's checksum is wrong");
  return body;
}

/**
 * Validates a vector's body, and splits it into 32-bit bitmaps. `high` is the upper 32 bits of a bitmap's positions.
 * Throws a `DecodeError` for damage, and if `cardinality` is given and the vector has another.
 */
export function checkedBitmaps(body: Buffer, cardinality?: number): { high: number; bytes: Buffer }[] {
  const isLegacy = body.length >= 8 && body.readUInt32BE(0) === LEGACY_MAGIC;
  if (!isLegacy && (body.length < 12 || body.readUInt32LE(0) !== MAGIC))
    throw new DecodeError("a deletion vector's magic number is wrong");
  const count = isLegacy ? body.readUInt32BE(4) : Number(body.readBigUInt64LE(4));
  const bitmaps: { high: number; bytes: Buffer }[] = [];
  let found = 0;
  let offset = isLegacy ? 8 : 12;
  while (bitmaps.length < count) {
    const rest = body.subarray(offset + 4);
    const { length, size } = measureBitmap(rest);
    const high = isLegacy ? bitmaps.length : body.readInt32LE(offset);
    if (high <= (bitmaps.at(-1)?.high ?? -1))
      throw new DecodeError("a deletion vector's bitmaps are out of order");
    bitmaps.push({ high, bytes: rest.subarray(0, length) });
    found += size;
    offset += 4 + length;
  }
  if (found !== (cardinality ?? found))
    throw new DecodeError(`a deletion vector holds ${found} positions, not ${cardinality}`);
  return bitmaps;
}

/** Loads the bitmap library, and returns a decoder from a vector's body to its positions, ascending. */
export async function loadVectorDecoder(): Promise<(body: Buffer, cardinality: number) => BigInt64Array> {
  const { RoaringBitmap32 } = await import("roaring-wasm");
  return (body, cardinality) => {
    const bitmaps = checkedBitmaps(body, cardinality);
    ensureWithin("vectorPositions", cardinality);
    // Each position is written as its two halves, low first, which is faster than making a bigint of it.
    const halves = new Uint32Array(cardinality * 2);
    let found = 0;
    for (const { high, bytes } of bitmaps) {
      const bitmap = RoaringBitmap32.deserialize(bytes, "portable");
      try {
        for (const low of bitmap.toUint32Array()) {
          halves[found++] = low;
          halves[found++] = high;
        }
      } finally {
        bitmap.dispose();
      }
    }
    return new BigInt64Array(halves.buffer);
  };
}

export interface EncodedVector {
  /** With its length before it and its checksum after. */
  readonly framed: Buffer;
  readonly cardinality: number;
}

/** Loads the bitmap library, and returns an encoder of positions, which may come in any order and repeat. */
export async function loadVectorEncoder(): Promise<(positions: readonly number[]) => EncodedVector> {
  const { RoaringBitmap32 } = await import("roaring-wasm");
  const word = (value: number, order: "LE" | "BE"): Buffer => {
    const bytes = Buffer.alloc(4);
    bytes[`writeUInt32${order}`](value);
    return bytes;
  };
  return (positions) => {
    const groups = [...groupBy(positions, (position) => Math.floor(position / 2 ** 32))];
    const parts: Uint8Array[] = [word(MAGIC, "LE"), word(groups.length, "LE"), word(0, "LE")];
    let cardinality = 0;
    for (const [high, members] of groups.sort(([left], [right]) => left - right)) {
      const bitmap = new RoaringBitmap32(Uint32Array.from(members));
      try {
        bitmap.runOptimize();
        parts.push(word(high, "LE"), bitmap.serialize("portable"));
        cardinality += bitmap.size;
      } finally {
        bitmap.dispose();
      }
    }
    const body = Buffer.concat(parts);
    return { framed: Buffer.concat([word(body.length, "BE"), body, word(crc32(body), "BE")]), cardinality };
  };
}
