// Snappy's raw format. The library snappyjs is nearly as fast, but accepts a block that yields too few bytes or too
// many, and loops for ever on a literal whose length is negative.
import { DecodeError, runDecoder } from "../base/errors";

/** Copies move four bytes at a time, and so may pass their end by this much. */
const OVERRUN = 3;
/** V8 optimises a function that is called often much sooner than one long loop. */
const STEP_BYTES = 2048;
const OUT_OF_BOUNDS = "a Snappy block refers outside itself";

interface Progress {
  read: number;
  written: number;
}

/** Decodes elements up to the offset `stop`. The views throw on any access out of bounds. */
function decodeStep(source: DataView, target: DataView, progress: Progress, stop: number): void {
  let { read, written } = progress;
  while (read < stop) {
    const tag = source.getUint8(read++);
    const kind = tag & 3;
    let length = (tag >> 2) + 1;
    if (kind === 0) {
      const width = length > 60 ? length - 60 : 0;
      const stored = source.getInt32(read, true) & (width === 4 ? -1 : (1 << (8 * width)) - 1);
      length = (width === 0 ? length - 1 : stored) + 1;
      read += width;
      if (length <= 0) throw new DecodeError("a Snappy block is too long");
      for (let at = 0; at < length; at += 4)
        target.setInt32(written + at, source.getInt32(read + at, true), true);
      read += length;
    } else {
      const word = source.getInt32(read, true);
      const near = ((tag >> 5) << 8) | (word & 0xff);
      const back = kind === 1 ? near : kind === 2 ? word & 0xffff : word;
      if (kind === 1) length = ((tag >> 2) & 7) + 4;
      read += 1 << (kind - 1);
      if (back <= 0) throw new DecodeError(OUT_OF_BOUNDS);
      // Where the copy overlaps itself, only the first bytes of each word are right, so the steps are shorter.
      const step = Math.min(back, 4);
      for (let to = written; to < written + length; to += step)
        target.setInt32(to, target.getInt32(to - back, true), true);
    }
    written += length;
  }
  progress.read = read;
  progress.written = written;
}

function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The decompressed size that a block's header claims, and the length of that header. */
export function snappyHeader(block: Buffer): { size: number; length: number } {
  let [size, length] = [0, 0];
  for (let byte = 0x80; byte >= 0x80 && length < 5; length++) {
    byte = block[length] ?? 0;
    size += (byte & 0x7f) * 128 ** length;
  }
  return { size, length };
}

/** Throws a `DecodeError` unless the block yields exactly `size` bytes. */
export function decodeSnappy(block: Buffer, size: number): Buffer {
  const output = Buffer.allocUnsafe(size + OVERRUN);
  const [source, target] = [viewOf(Buffer.concat([block], block.length + OVERRUN)), viewOf(output)];
  const header = snappyHeader(block);
  const progress = { read: header.length, written: 0 };
  runDecoder(() => {
    while (progress.read < block.length)
      decodeStep(source, target, progress, Math.min(block.length, progress.read + STEP_BYTES));
  }, OUT_OF_BOUNDS);
  if (progress.read !== block.length || progress.written !== size || header.size !== size)
    throw new DecodeError("a Snappy block is not of the size that it claims");
  return output.subarray(0, size);
}
