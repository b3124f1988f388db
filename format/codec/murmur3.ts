function rotateLeft(value: number, bits: number): number {
  return (value << bits) | (value >>> (32 - bits));
}

function scramble(block: number): number {
  return Math.imul(rotateLeft(Math.imul(block, 0xcc9e2d51), 15), 0x1b873593);
}

function mix(hash: number, block: number): number {
  return (Math.imul(rotateLeft(hash ^ scramble(block), 13), 5) + 0xe6546b64) | 0;
}

function mixWholeBlocks(bytes: Buffer, seed: number): number {
  let hash = seed;
  for (let offset = 0; offset + 4 <= bytes.length; offset += 4) hash = mix(hash, bytes.readInt32LE(offset));
  return hash;
}

function finish(mixed: number, length: number): number {
  let hash = mixed ^ length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/** MurmurHash3, x86 32-bit variant, seeded with 0. The result is signed. */
export function murmur3(bytes: Buffer): number {
  const tailLength = bytes.length % 4;
  const tail = tailLength === 0 ? 0 : scramble(bytes.readUIntLE(bytes.length - tailLength, tailLength));
  return finish(mixWholeBlocks(bytes, 0) ^ tail, bytes.length);
}

/** Spark departs from the standard: each byte after the last whole block is a signed block of its own. */
export function sparkMurmur3(bytes: Buffer, seed: number): number {
  let hash = mixWholeBlocks(bytes, seed);
  for (let offset = bytes.length & ~3; offset < bytes.length; offset++)
    hash = mix(hash, bytes.readInt8(offset));
  return finish(hash, bytes.length);
}
