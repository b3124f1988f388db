// Thrift decoders allocate a list by the length that it claims. This walks the bytes first, and allocates nothing.

const TYPE = {
  stop: 0,
  true: 1,
  false: 2,
  byte: 3,
  i16: 4,
  i32: 5,
  i64: 6,
  double: 7,
  binary: 8,
  list: 9,
  struct: 12,
};
const LONG_LIST = 15;
const MAX_DEPTH = 32;

/** Throws a plain Error unless the bytes start with a whole struct in the compact protocol. */
export function ensureBoundedThrift(bytes: Uint8Array): void {
  let offset = 0;

  function byte(): number {
    const value = bytes[offset++];
    if (value === undefined) throw new Error("its footer ends too early");
    return value;
  }

  function varint(): number {
    let value = 0;
    for (let scale = 1; scale < 2 ** 70; scale *= 128) {
      const next = byte();
      value += (next & 0x7f) * scale;
      if (next < 0x80) return value;
    }
    throw new Error("an integer in its footer is longer than 64 bits");
  }

  function skipList(depth: number): void {
    const head = byte();
    const length = head >> 4 === LONG_LIST ? varint() : head >> 4;
    if (length > bytes.length - offset) throw new Error("a list in its footer is longer than the footer");
    const type = head & 0x0f;
    // A field's header holds its boolean, but in a list each takes a byte.
    for (let left = length; left > 0; left--)
      skip(type === TYPE.true || type === TYPE.false ? TYPE.byte : type, depth);
  }

  function skipStruct(depth: number): void {
    for (let head = byte(); (head & 0x0f) !== TYPE.stop; head = byte()) {
      if (head >> 4 === 0) varint();
      skip(head & 0x0f, depth);
    }
  }

  function skip(type: number, depth: number): void {
    if (depth > MAX_DEPTH) throw new Error("its footer is nested too deeply");
    if (type === TYPE.struct) skipStruct(depth + 1);
    else if (type === TYPE.list) skipList(depth + 1);
    else if (type === TYPE.i16 || type === TYPE.i32 || type === TYPE.i64) varint();
    else if (type === TYPE.byte) offset += 1;
    else if (type === TYPE.double) offset += 8;
    else if (type === TYPE.binary) {
      const length = varint();
      offset += length;
    } else if (type !== TYPE.true && type !== TYPE.false)
      throw new Error("its footer holds a value of no known type");
  }

  skipStruct(0);
}
