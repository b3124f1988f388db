const PRIME_1 = 0x9e3779b185ebca87n;
const PRIME_2 = 0xc2b2ae3d27d4eb4fn;
const PRIME_3 = 0x165667b19e3779f9n;
const PRIME_4 = 0x85ebca77c2b2ae63n;
const PRIME_5 = 0x27d4eb2f165667c5n;

function wrap(value: bigint): bigint {
  return BigInt.asUintN(64, value);
}

function rotateLeft(value: bigint, bits: bigint): bigint {
  return wrap(value << bits) | (wrap(value) >> (64n - bits));
}

function round(lane: bigint, word: bigint): bigint {
  return wrap(rotateLeft(lane + word * PRIME_2, 31n) * PRIME_1);
}

/** Mixes the whole stripes of 32 bytes, in four lanes. */
function mixStripes(bytes: Buffer, seed: bigint): bigint {
  const lanes = [PRIME_1 + PRIME_2, PRIME_2, 0n, -PRIME_1].map((start, index) => {
    let lane = seed + start;
    for (let stripe = 0; stripe + 32 <= bytes.length; stripe += 32)
      lane = round(lane, bytes.readBigUInt64LE(stripe + 8 * index));
    return lane;
  });
  const sum = [1n, 7n, 12n, 18n].reduce(
    (total, bits, index) => total + rotateLeft(lanes[index] ?? 0n, bits),
    0n,
  );
  return lanes.reduce((hash, lane) => (hash ^ round(0n, lane)) * PRIME_1 + PRIME_4, sum);
}

/** XXH64. The result is signed. */
export function xxhash64(bytes: Buffer, seed: bigint): bigint {
  const { length } = bytes;
  let hash = (length < 32 ? seed + PRIME_5 : mixStripes(bytes, seed)) + BigInt(length);
  let offset = length - (length % 32);
  for (; offset + 8 <= length; offset += 8)
    hash = rotateLeft(hash ^ round(0n, bytes.readBigUInt64LE(offset)), 27n) * PRIME_1 + PRIME_4;
  for (; offset + 4 <= length; offset += 4)
    hash = rotateLeft(hash ^ (BigInt(bytes.readUInt32LE(offset)) * PRIME_1), 23n) * PRIME_2 + PRIME_3;
  for (const byte of bytes.subarray(offset))
    hash = rotateLeft(hash ^ (BigInt(byte) * PRIME_5), 11n) * PRIME_1;
  hash = wrap(hash);
  hash = wrap((hash ^ (hash >> 33n)) * PRIME_2);
  hash = wrap((hash ^ (hash >> 29n)) * PRIME_3);
  return BigInt.asIntN(64, hash ^ (hash >> 32n));
}
