// Decompression that stops at a limit, however far its input would expand. Damage throws a `DecodeError`.
import { crc32, gunzipSync, inflateRaw, inflateRawSync } from "node:zlib";
import { decompress as decompressZstd } from "fzstd";
import { DecodeError, runDecoder } from "../base/errors";
import { LIMITS, type LimitName, ensureWithin, pastLimit } from "../base/limits";
import { decodeSnappy, snappyHeader } from "./snappy";

/** No valid block expands further, so a block that claims to is damaged. */
const MAX_SNAPPY_RATIO = 32;

const ZSTD_MAGIC = 0xfd2fb528;
const ZSTD_SKIPPABLE = 0x184d2a5;
const [ZSTD_RLE, ZSTD_COMPRESSED] = [1, 2];
const ZSTD_BLOCK_LOG = 17;

function withinZlib(limit: LimitName, run: (maxOutputLength: number) => Buffer): Buffer {
  try {
    return runDecoder(() => run(LIMITS[limit].most));
  } catch (error) {
    const isPast = error instanceof Error && "code" in error && error.code === "ERR_BUFFER_TOO_LARGE";
    throw isPast ? pastLimit(limit) : error;
  }
}

export function gunzip(stored: Uint8Array, limit: LimitName): Buffer {
  return withinZlib(limit, (maxOutputLength) => gunzipSync(stored, { maxOutputLength }));
}

export function inflate(block: Buffer, limit: LimitName): Buffer {
  // Some writers deflate each record alone, and the default 16 KB of output for each adds up.
  const chunkSize = Math.min(Math.max(256, block.length * 4), 1024 ** 2);
  return withinZlib(limit, (maxOutputLength) => inflateRawSync(block, { chunkSize, maxOutputLength }));
}

/** Avro's Java library ends a block just past 64,000 bytes. */
const USUAL_BLOCK_BYTES = 72 * 1024;
/** Below this, handing a block to another thread costs more than inflating it. */
const MIN_ASYNC_BYTES = 4 * 1024;
/** Many blocks are under way at once, so each must be small. */
const MAX_ASYNC_BYTES = 1024 ** 2;

/** Inflates on Node's thread pool. Undefined for a tiny, large or damaged block, which is left to `inflate`. */
export function inflateAsync(block: Buffer): Promise<Buffer | undefined> | undefined {
  if (block.length < MIN_ASYNC_BYTES || block.length > MAX_ASYNC_BYTES / 4) return undefined;
  const options = {
    chunkSize: Math.max(block.length * 4, USUAL_BLOCK_BYTES),
    maxOutputLength: MAX_ASYNC_BYTES,
  };
  return new Promise((resolve) =>
    inflateRaw(block, options, (error, bytes) => resolve(error ? undefined : bytes)),
  );
}

/** Decodes a Snappy block as Avro stores it, followed by a CRC-32. */
export function unsnappy(block: Buffer, limit: LimitName): Uint8Array {
  const claimed = snappyHeader(block).size;
  if (claimed > block.length * MAX_SNAPPY_RATIO) throw new DecodeError("a block claims an impossible size");
  ensureWithin(limit, claimed);
  if (block.length < 4) throw new DecodeError("a block ends too early");
  const bytes = decodeSnappy(block.subarray(0, -4), claimed);
  if (crc32(bytes) !== block.readUInt32BE(block.length - 4))
    throw new DecodeError("a block's checksum is wrong");
  return bytes;
}

/** Where the zstd frame at `start` ends, and the most that it can expand to, from its headers alone. */
function measureFrame(bytes: Buffer, start: number): { end: number; maxBytes: number; windowAt?: number } {
  const ensureAvailable = (end: number): void => {
    if (end > bytes.length) throw new DecodeError("a block ends too early");
  };
  ensureAvailable(start + 8);
  const magic = bytes.readUInt32LE(start);
  if (magic >>> 4 === ZSTD_SKIPPABLE) return { end: start + 8 + bytes.readUInt32LE(start + 4), maxBytes: 0 };
  if (magic !== ZSTD_MAGIC) throw new DecodeError("a block is not zstd");

  const flags = bytes.readUInt8(start + 4);
  const hasWindow = (flags & 0x20) === 0;
  const sizeAt = start + 5 + Number(hasWindow) + ((1 << (flags & 3)) >> 1);
  const sizeLength = flags >> 6 === 0 ? Number(!hasWindow) : 1 << (flags >> 6);
  let [end, maxBytes] = [sizeAt + sizeLength, 0];
  for (let isLast = false; !isLast;) {
    ensureAvailable(end + 3);
    const header = bytes.readUIntLE(end, 3);
    const [kind, length] = [(header >> 1) & 3, header >> 3];
    maxBytes += kind === ZSTD_COMPRESSED ? 2 ** ZSTD_BLOCK_LOG : length;
    end += 3 + (kind === ZSTD_RLE ? 1 : length);
    isLast = (header & 1) === 1;
  }
  const claimed = bytes.subarray(sizeAt, sizeAt + sizeLength).reduceRight((sum, byte) => sum * 256 + byte, 0);
  if (claimed > maxBytes) throw new DecodeError("a block claims an impossible size");
  return { end: end + (flags & 4), maxBytes, windowAt: hasWindow ? start + 5 : undefined };
}

/** fzstd has no limit of its own, and allocates whatever window a frame asks for and moves it after every block. */
export function unzstd(block: Buffer, limit: LimitName): Uint8Array {
  const bytes = Buffer.from(block);
  for (let [start, total] = [0, 0]; start < bytes.length;) {
    const { end, maxBytes, windowAt } = measureFrame(bytes, start);
    ensureWithin(limit, (total += maxBytes));
    // A frame cannot refer further back than its own start, so a window of its size gives the same bytes.
    const enough = (Math.max(10, Math.ceil(Math.log2(maxBytes))) - 10) << 3;
    if (windowAt !== undefined) bytes[windowAt] = Math.min(bytes.readUInt8(windowAt), enough);
    start = end;
  }
  return runDecoder(() => decompressZstd(bytes));
}
