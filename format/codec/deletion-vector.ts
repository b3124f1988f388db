// Deletion vectors, which both formats store alike: a length, a magic number, a 64-bit Roaring bitmap, a checksum.
import { crc32 } from "node:zlib";

const MAGIC = 1681511377;

/** Early Delta writers stored big-endian counts, and a length in place of each key. */
const EARLY_MAGIC = 1681511376;

/** Checks the length and checksum around a stored vector, and returns what they cover. Throws a plain Error. */
export function unframeVector(stored: Buffer): Buffer {
  if (stored.length < 12 || stored.readUInt32BE(0) !== stored.length - 8) {
    throw new Error("a deletion vector's length is wrong");
  }
  const body = stored.subarray(4, -4);
  if (crc32(body) !== stored.readUInt32BE(stored.length - 4))
    throw new Error("a deletion vector's checksum is wrong");
  return body;
}

/** Loads the bitmap library, and returns a decoder from a vector's body to its positions, ascending. */
export async function loadVectorDecoder(): Promise<(body: Buffer, cardinality: number) => BigInt64Array> {
  const { RoaringBitmap32 } = await import("roaring-wasm");
  return (body, cardinality) => {
    const isEarly = body.readUInt32BE(0) === EARLY_MAGIC;
    if (!isEarly && body.readUInt32LE(0) !== MAGIC)
      throw new Error("a deletion vector's magic number is wrong");
    const positions = new BigInt64Array(cardinality);
    let found = 0;
    let offset = isEarly ? 8 : 12;
    const count = isEarly ? body.readUInt32BE(4) : Number(body.readBigUInt64LE(4));
    for (let index = 0; index < count; index++) {
      const high = BigInt(isEarly ? index : body.readUInt32LE(offset)) << 32n;
      const bitmap = RoaringBitmap32.deserialize(body.subarray(offset + 4), "portable");
      try {
        if (found + bitmap.size <= cardinality) {
          bitmap.toUint32Array().forEach((low, rank) => (positions[found + rank] = high | BigInt(low)));
        }
        found += bitmap.size;
        offset += 4 + bitmap.getSerializationSizeInBytes("portable");
      } finally {
        bitmap.dispose();
      }
    }
    if (found !== cardinality)
      throw new Error(`a deletion vector holds ${found} positions, not ${cardinality}`);
    return positions;
  };
}
