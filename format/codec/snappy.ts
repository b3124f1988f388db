// Snappy's raw format. snappyjs copies byte by byte, and takes a block that gives too few bytes or too many.

/** Copies move four bytes at a time, and so may write this far past their end. */
const OVERRUN = 3;

/** Throws a plain Error unless the block gives exactly `size` bytes. */
export function decodeSnappy(block: Buffer, size: number): Buffer {
  const output = Buffer.allocUnsafe(size + OVERRUN);
  const source = new DataView(block.buffer, block.byteOffset, block.length);
  const target = new DataView(output.buffer, output.byteOffset, output.length);
  const end = block.length;
  let [at, written, claimed] = [0, 0, 0];
  for (let byte = 0x80; byte >= 0x80 && at < 5; at++) {
    byte = source.getUint8(at);
    claimed += (byte & 0x7f) * 128 ** at;
  }
  while (at < end) {
    const tag = source.getUint8(at++);
    const kind = tag & 3;
    let length = (tag >> 2) + 1;
    if (kind === 0) {
      if (length > 60) {
        const width = length - 60;
        length = block.readUIntLE(at, width) + 1;
        at += width;
      }
      if (at + length > end || written + length > size) throw new Error("a Snappy block is too long");
      if (length > 64 || at + length + OVERRUN > end) block.copy(output, written, at, at + length);
      else
        for (let n = 0; n < length; n += 4) target.setInt32(written + n, source.getInt32(at + n, true), true);
      at += length;
    } else {
      let back: number;
      if (kind === 1) {
        length = ((tag >> 2) & 7) + 4;
        back = ((tag >> 5) << 8) | source.getUint8(at++);
      } else {
        back = kind === 2 ? source.getUint16(at, true) : source.getInt32(at, true);
        at += kind === 2 ? 2 : 4;
      }
      if (back <= 0 || back > written || written + length > size)
        throw new Error("a Snappy block refers outside itself");
      const last = written + length;
      if (back < 4) for (let to = written; to < last; to++) target.setUint8(to, target.getUint8(to - back));
      else
        for (let to = written; to < last; to += 4)
          target.setInt32(to, target.getInt32(to - back, true), true);
    }
    written += length;
  }
  if (written !== size || claimed !== size)
    throw new Error("a Snappy block is not of the size that it claims");
  return output.subarray(0, size);
}
