// Replacements for avsc's readers where those round longs, trust a count, or are slow on a manifest's statistics.
import { isUtf8 } from "node:buffer";
import avro from "avsc";
import utils, { type Tap } from "avsc/lib/utils.js";
import { DecodeError } from "../../base/errors";
import { LIMITS, pastLimit } from "../../base/limits";
import { MAX_LONG_BYTES } from "./framing";

/** avsc's cursor over a block. */
export interface Cursor extends Tap {
  /** How many values have been read. Some take no bytes, so the block's size does not bound their number. */
  values?: number;
}

/** The hooks by which avsc's compiled records call their members. */
export interface Hooks {
  _read(cursor: Cursor): unknown;
  _skip(cursor: Cursor): void;
}

export function cursorAt(block: Buffer, position: number): Cursor {
  const cursor: Cursor = new utils.Tap(block, position);
  cursor.values = 0;
  return cursor;
}

export function hooksOf(codec: avro.Type): Hooks {
  return codec as unknown as Hooks;
}

export function withHooks(base: avro.Type, hooks: Partial<Hooks>): avro.Type {
  const descriptors = Object.entries(hooks).map(([name, value]) => [name, { value }] as const);
  return Object.create(base, Object.fromEntries(descriptors)) as avro.Type;
}

export function countValues(cursor: Cursor, count: number): void {
  cursor.values = (cursor.values ?? 0) + count;
  if (cursor.values > LIMITS.avroBlockValues.most) throw pastLimit("avroBlockValues");
}

const OVERLONG = "an integer is longer than 64 bits";

/** The longs that take one byte, by that byte. Making a bigint is slow, and most null counts are 0. */
const SMALL_LONGS = Array.from({ length: 0x80 }, (_, byte) => BigInt((byte >> 1) ^ -(byte & 1)));

function readLong(cursor: Cursor): bigint {
  const first = cursor.buf[cursor.pos] ?? 0;
  if (first < 0x80) {
    cursor.pos++;
    return SMALL_LONGS[first] ?? 0n;
  }
  let small = 0;
  for (let scale = 1; scale < 2 ** 49; scale *= 128) {
    const byte = cursor.buf[cursor.pos++] ?? 0;
    small += (byte & 0x7f) * scale;
    if (byte < 0x80) return BigInt(small % 2 === 0 ? small / 2 : -(small + 1) / 2);
  }
  let zigzag = BigInt(small);
  for (let shift = 49n; shift < 70n; shift += 7n) {
    const byte = cursor.buf[cursor.pos++] ?? 0;
    zigzag |= BigInt(byte & 0x7f) << shift;
    if (byte < 0x80) return BigInt.asIntN(64, (zigzag >> 1n) ^ -(zigzag & 1n));
  }
  throw new DecodeError(OVERLONG);
}

function endOfLong(block: Buffer, start: number): number {
  let at = start;
  while ((block[at++] ?? 0) >= 0x80) if (at - start === MAX_LONG_BYTES) throw new DecodeError(OVERLONG);
  return at;
}

export const INT: avro.Type = avro.Type.forSchema("int");
export const BYTES: avro.Type = avro.Type.forSchema("bytes");

const STRING = avro.Type.forSchema("string");

/** avsc replaces bytes that are not UTF-8, and a rewrite would make that permanent. `column` is for the message. */
export function checkedString(column: string): avro.Type {
  return withHooks(STRING, {
    _read(cursor) {
      const start = cursor.pos;
      const text = hooksOf(STRING)._read(cursor) as string | undefined;
      if (text?.includes("\uFFFD") && !isUtf8(hooksOf(BYTES)._read(cursorAt(cursor.buf, start)) as Buffer))
        throw new DecodeError(`its column ${column} holds text that is not valid UTF-8`);
      return text;
    },
  });
}

export const LONG: avro.Type = withHooks(
  avro.types.LongType.__with({
    fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
    toBuffer(value: bigint) {
      const bytes = Buffer.alloc(8);
      bytes.writeBigInt64LE(value);
      return bytes;
    },
    fromJSON: BigInt,
    toJSON: String,
    isValid: (value: unknown) => typeof value === "bigint",
    compare: (left: bigint, right: bigint) => Number(left - right),
  }),
  {
    _read: readLong,
    _skip(cursor) {
      cursor.pos = endOfLong(cursor.buf, cursor.pos);
    },
  },
);

/** avsc looks up the branch's reader for each value, among too many kinds of type for V8 to do that quickly. */
export function unionOf(branches: readonly avro.Type[]): avro.Type {
  const union = avro.Type.forSchema(branches as unknown as avro.Schema, { wrapUnions: false });
  const readers = branches.map((branch) => hooksOf(branch)._read.bind(branch));
  return withHooks(union, {
    _read(cursor) {
      const index = cursor.readLong();
      const read = readers[index];
      if (read === undefined) throw new DecodeError(`invalid union index: ${index}`);
      return read(cursor);
    },
  });
}

/** avsc generates a record's reader, which passes the members to this constructor. */
interface RecordInternals {
  recordConstructor: (...members: unknown[]) => unknown;
  _createReader(): Hooks["_read"];
}

function asList(...members: unknown[]): unknown[] {
  return members;
}

/** Reads a record as the list of its members. */
export function recordAsList(members: readonly avro.Type[]): avro.Type {
  const fields = members.map((type, index) => ({ name: `f${index}`, type }));
  const record = avro.Type.forSchema({ type: "record", name: "Record", fields });
  const listing = Object.create(record, { recordConstructor: { value: asList } }) as RecordInternals;
  return withHooks(record, { _read: listing._createReader() });
}

/**
 * The size of an array's next run of items, or 0 at its end. avsc trusts these counts: it allocates what a damaged
 * one claims, and a negative byte count sends it backwards for ever.
 */
function nextCount(cursor: Cursor, room: number): number {
  const count = cursor.readLong();
  // A negative count is followed by the size of its items in bytes.
  if (count < 0) cursor.readLong();
  if (count !== 0 && !(Math.abs(count) <= room))
    throw new DecodeError("a collection runs past the end of its block");
  return Math.abs(count);
}

/** An array whose counts are checked. Each item counts as `width` values against the limit. */
export function boundedArray(items: avro.Type, width: number): avro.Type {
  const item = hooksOf(items);
  function readItems(cursor: Cursor, values?: unknown[]): void {
    let room = cursor.buf.length - cursor.pos;
    for (let count = nextCount(cursor, room); count > 0; count = nextCount(cursor, room)) {
      room -= count;
      countValues(cursor, count * width);
      for (let left = count; left > 0; left--) {
        if (values === undefined) item._skip(cursor);
        else values.push(item._read(cursor));
      }
    }
  }
  return withHooks(avro.Type.forSchema({ type: "array", items }), {
    _read(cursor) {
      const values: unknown[] = [];
      readItems(cursor, values);
      return values;
    },
    _skip: (cursor) => readItems(cursor),
  });
}

const NOT_FOUND = -1;

/**
 * Skips an array of pairs, each an `INT` and a `LONG` or `BYTES`, and returns the offset of `wanted`'s last value.
 * Most of a manifest is these, so avsc is called only for a key or a length that takes more than a byte.
 */
export function skipIntMap(cursor: Cursor, values: avro.Type, wanted: number): number {
  const block = cursor.buf;
  const holdsLongs = values === LONG;
  let found = NOT_FOUND;
  let room = block.length - cursor.pos;
  for (let count = nextCount(cursor, room); count > 0; count = nextCount(cursor, room)) {
    room -= count;
    let at = cursor.pos;
    for (let left = count; left > 0; left--) {
      const first = block[at++] ?? 0;
      let key = (first >> 1) ^ -(first & 1);
      if (first >= 0x80) {
        cursor.pos = at - 1;
        key = cursor.readLong();
        at = cursor.pos;
      }
      if (key === wanted) found = at;
      const next = block[at] ?? 0;
      if (holdsLongs) at = next < 0x80 ? at + 1 : endOfLong(block, at);
      else if ((next & 0x81) === 0) at += 1 + (next >> 1);
      else {
        cursor.pos = at;
        cursor.skipBytes();
        at = cursor.pos;
      }
    }
    cursor.pos = at;
  }
  return found;
}

/** The map must have been skipped once, which validates it. Bytes are not copied out of the block. */
export function lookUpInt(cursor: Cursor, values: avro.Type, key: number): bigint | Uint8Array | undefined {
  cursor.pos = skipIntMap(cursor, values, key);
  if (cursor.pos === NOT_FOUND) return undefined;
  if (values === LONG) return readLong(cursor);
  const length = cursor.readLong();
  return cursor.buf.subarray(cursor.pos, cursor.pos + length);
}
