// Thrift's compact protocol. Other readers allocate whatever length a list claims: 800 MB for 28 bytes.
import { DecodeError } from "../../base/errors";
import { ensureWithin } from "../../base/limits";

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

type Item = boolean | number | bigint | Buffer | Struct | readonly Item[];

/** Fields by their ids. As in Thrift's own readers, a field of the wrong type counts as absent. */
export class Struct {
  /** `end` is the offset just after the struct in the bytes that it was read from. */
  constructor(
    readonly fields: Readonly<Partial<Record<number, Item>>> = {},
    readonly end = 0,
  ) {}

  has(id: number): boolean {
    return this.fields[id] !== undefined;
  }

  /** The id of the one field that a union has set. */
  get choice(): number {
    return Number(Object.keys(this.fields)[0]);
  }

  boolean(id: number): boolean | undefined {
    const item = this.fields[id];
    return typeof item === "boolean" ? item : undefined;
  }

  long(id: number): bigint | undefined {
    const item = this.fields[id];
    return typeof item === "bigint" || Number.isInteger(item) ? BigInt(item as bigint | number) : undefined;
  }

  number(id: number): number | undefined {
    const item = this.fields[id];
    return typeof item === "bigint" || Number.isInteger(item) ? Number(item) : undefined;
  }

  bytes(id: number): Buffer | undefined {
    const item = this.fields[id];
    return Buffer.isBuffer(item) ? item : undefined;
  }

  list(id: number): readonly unknown[] {
    const item = this.fields[id];
    return Array.isArray(item) ? item : [];
  }

  struct(id: number): Struct | undefined {
    const item = this.fields[id];
    return item instanceof Struct ? item : undefined;
  }

  structs(id: number): Struct[] {
    return this.list(id).filter((item) => item instanceof Struct);
  }

  /** Equal for structs that are equal in every field but `ignored`. */
  fingerprint(ignored?: number): string {
    const fields = Object.entries(this.fields).filter(([id]) => Number(id) !== ignored);
    return `{${fields.map(([id, item]) => `${id}:${fingerprintOf(item)}`).join()}}`;
  }
}

function fingerprintOf(item: Item | undefined): string {
  if (item instanceof Struct) return item.fingerprint();
  if (Buffer.isBuffer(item)) return JSON.stringify(item.toString("latin1"));
  return typeof item === "object" ? `[${item.map(fingerprintOf).join()}]` : String(item);
}

/** Every item uses up a byte, so time and memory follow the input's real length. Throws a `DecodeError`. */
export function readThrift(bytes: Buffer): Struct {
  let offset = 0;
  let values = 0;

  function advance(length: number): number {
    if (offset + length > bytes.length) throw new DecodeError("its footer ends too early");
    return (offset += length) - length;
  }

  function nextByte(): number {
    const byte = bytes[offset++];
    if (byte === undefined) throw new DecodeError("its footer ends too early");
    return byte;
  }

  /** A `number` while that is exact. */
  function varint(): number | bigint {
    let small = 0;
    for (let scale = 1; scale < 2 ** 49; scale *= 128) {
      const byte = nextByte();
      small += (byte & 0x7f) * scale;
      if (byte < 0x80) return small;
    }
    let large = BigInt(small);
    for (const shift of [49n, 56n, 63n]) {
      const byte = nextByte();
      large |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return BigInt.asUintN(64, large);
    }
    throw new DecodeError("an integer is longer than 64 bits");
  }

  function signed(): number | bigint {
    const zigzag = varint();
    if (typeof zigzag === "bigint") return (zigzag >> 1n) ^ -(zigzag & 1n);
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  function list(depth: number): Item[] {
    const head = nextByte();
    const length = head >> 4 === LONG_LIST ? varint() : head >> 4;
    if (length > bytes.length - offset)
      throw new DecodeError("a list in its footer is longer than the footer");
    ensureWithin("footerValues", values + Number(length));
    const items: Item[] = [];
    while (items.length < length) items.push(item(head & 15, depth));
    return items;
  }

  function struct(depth: number): Struct {
    const fields: Record<number, Item> = {};
    for (let id = 0; ;) {
      const head = nextByte();
      const type = head & 15;
      if (type === TYPE.stop) return new Struct(fields, offset);
      id = head >> 4 === 0 ? Number(signed()) : id + (head >> 4);
      // A boolean field has its value in its type.
      fields[id] = type <= TYPE.false ? type === TYPE.true : item(type, depth);
    }
  }

  function item(type: number, depth: number): Item {
    ensureWithin("footerDepth", depth);
    ensureWithin("footerValues", ++values);
    switch (type) {
      case TYPE.true:
      case TYPE.false:
        return bytes[advance(1)] === TYPE.true;
      case TYPE.byte:
        return bytes.readInt8(advance(1));
      case TYPE.i16:
      case TYPE.i32:
      case TYPE.i64:
        return signed();
      case TYPE.double:
        return bytes.readDoubleLE(advance(8));
      case TYPE.binary:
        return bytes.subarray(advance(Number(varint())), offset);
      case TYPE.list:
        return list(depth + 1);
      case TYPE.struct:
        return struct(depth + 1);
      default:
        throw new DecodeError(`its footer holds a value of the unknown type ${type}`);
    }
  }

  return struct(0);
}

function varintBytes(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varintBytes(value >>> 7)];
}

const zigzagBytes = (value: number): number[] => varintBytes(((value << 1) ^ (value >> 31)) >>> 0);

function encoded(item: Item): readonly [type: number, bytes: Buffer] {
  const after = (head: readonly number[], ...parts: Buffer[]): Buffer =>
    Buffer.concat([Buffer.from(head), ...parts]);
  if (item instanceof Struct) return [TYPE.struct, writeThrift(item)];
  if (Buffer.isBuffer(item)) return [TYPE.binary, after(varintBytes(item.length), item)];
  if (typeof item === "boolean") return [item ? TYPE.true : TYPE.false, after([])];
  if (typeof item !== "object") return [TYPE.i32, after(zigzagBytes(Number(item)))];
  const head = [(LONG_LIST << 4) | TYPE.struct, ...varintBytes(item.length)];
  return [TYPE.list, after(head, Buffer.concat(item.map((each) => encoded(each)[1])))];
}

/** Enough for a Parquet schema: every number is written as an i32, and every list as one of structs. */
export function writeThrift({ fields }: Struct): Buffer {
  const parts = Object.entries(fields).flatMap(([id, item]) => {
    if (item === undefined) return [];
    const [type, bytes] = encoded(item);
    return [Buffer.from([type, ...zigzagBytes(Number(id))]), bytes];
  });
  return Buffer.concat([...parts, Buffer.from([TYPE.stop])]);
}
