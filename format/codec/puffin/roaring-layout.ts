// Validates a portable 32-bit Roaring bitmap. The bitmap library trusts the counts and the order of what it
// reads, and writes past its buffers when they are wrong, so nothing reaches it unchecked.
import { DecodeError } from "../../base/errors";

const [COOKIE_WITHOUT_RUNS, COOKIE_WITH_RUNS] = [12346, 12347];
const CONTAINER_RANGE = 65_536;
const LARGEST_ARRAY = 4096;
/** With runs, a bitmap of fewer containers has no table of offsets. */
const OFFSETS_FROM = 4;

function ensure(isValid: boolean): void {
  if (!isValid) throw new DecodeError("a deletion vector's bitmap is malformed");
}

function word(bytes: Buffer, offset: number): number {
  ensure(offset + 2 <= bytes.length);
  return bytes.readUInt16LE(offset);
}

// Each of these checks that a container holds `size` values, and returns where it ends.

function arrayEnd(bytes: Buffer, start: number, size: number): number {
  const end = start + size * 2;
  for (let at = start + 2; at < end; at += 2) ensure(word(bytes, at) > word(bytes, at - 2));
  return end;
}

function bitsetEnd(bytes: Buffer, start: number, size: number): number {
  const end = start + CONTAINER_RANGE / 8;
  let found = 0;
  for (let at = start; at < end; at += 2)
    for (let bits = word(bytes, at); bits !== 0; bits &= bits - 1) found++;
  ensure(found === size);
  return end;
}

function runsEnd(bytes: Buffer, start: number, size: number): number {
  const end = start + 2 + word(bytes, start) * 4;
  let [found, next] = [0, 0];
  for (let at = start + 2; at < end; at += 4) {
    const [first, length] = [word(bytes, at), word(bytes, at + 2) + 1];
    ensure(first >= next && first + length <= CONTAINER_RANGE);
    next = first + length;
    found += length;
  }
  ensure(found === size);
  return end;
}

/** The length in bytes of the bitmap that `bytes` starts with, and how many values it holds. Throws a `DecodeError`. */
export function measureBitmap(bytes: Buffer): { length: number; size: number } {
  const hasRuns = word(bytes, 0) === COOKIE_WITH_RUNS;
  ensure(hasRuns || (bytes.length >= 8 && bytes.readUInt32LE(0) === COOKIE_WITHOUT_RUNS));
  const count = hasRuns ? word(bytes, 2) + 1 : bytes.readUInt32LE(4);
  const keys = hasRuns ? 4 + Math.ceil(count / 8) : 8;
  let length = keys + count * (hasRuns && count < OFFSETS_FROM ? 4 : 8);
  let size = 0;
  for (let index = 0; index < count; index++) {
    const at = keys + index * 4;
    ensure(index === 0 || word(bytes, at) > word(bytes, at - 4));
    const cardinality = word(bytes, at + 2) + 1;
    const isRuns = hasRuns && ((bytes.readUInt8(4 + (index >> 3)) >> (index & 7)) & 1) === 1;
    length = (isRuns ? runsEnd : cardinality > LARGEST_ARRAY ? bitsetEnd : arrayEnd)(
      bytes,
      length,
      cardinality,
    );
    size += cardinality;
  }
  ensure(length <= bytes.length);
  return { length, size };
}
