// The pages of a Parquet column chunk, in the plain and dictionary encodings. The numbers are ids in parquet.thrift.
import { isAscii, isUtf8 } from "node:buffer";
import { crc32 } from "node:zlib";
import { DecodeError, mandatory } from "../../base/errors";
import { asBuffer } from "../../model/value";
import { gunzip, unzstd } from "../compression";
import type { Json } from "../../base/json";
import { firstPageOf } from "./footer";
import { decodeSnappy } from "../snappy";
import { type Struct, readThrift } from "./thrift";

/** How one leaf column is stored. */
export interface Leaf {
  /** The maximum definition level, which is that of a value that is not null. */
  readonly maxLevel: number;
  readonly isRepeated: boolean;
  /** The bytes that each value takes, if they are all alike. */
  readonly width: number | "bit" | "text" | "bytes";
  readonly decode: (bytes: Buffer, start: number, end: number) => Json | undefined;
}

/** A slot is a value or a null. A row has one, or in a repeated column one or more. */
export interface Slots {
  /** Each slot's definition level. */
  readonly levels: Uint8Array;
  /** The definition level of every slot, if they all have the same. */
  readonly uniformLevel?: number;
  /** Each slot's repetition level, which is 0 at the start of a row. Empty for a column that is not repeated. */
  readonly repeats: Uint8Array;
  readonly valueAt: (slot: number) => Json | undefined;
}

export interface Page {
  readonly slotCount: number;
  readonly decode: () => Slots;
}

type Values = (index: number) => Json | undefined;

const PAGE = { data: 0, dictionary: 2, dataV2: 3 };
const ENCODING = { plain: 0, plainDictionary: 2, rle: 3, dictionary: 8 };
const MAX_SHARED_TEXT = 256 * 1024 ** 2;

const CODECS: Partial<Record<number, (stored: Buffer, size: number) => Buffer>> = {
  0: (stored) => Buffer.from(stored),
  1: decodeSnappy,
  2: (stored) => gunzip(stored, "unpackedBytes"),
  6: (stored) => asBuffer(unzstd(stored, "unpackedBytes")),
};

function ensure(isValid: boolean, fault: string): asserts isValid {
  if (!isValid) throw new DecodeError(`a page ${fault}`);
}

/** Fills `into` from Parquet's hybrid of RLE and bit-packed runs. Every number must be below `bound`. */
function readRuns<Into extends Uint8Array | Int32Array>(
  bytes: Buffer,
  bits: number,
  into: Into,
  bound: number,
): Into {
  ensure(bits <= 24, "has too wide an index");
  const mask = (1 << bits) - 1;
  for (let [at, filled] = [0, 0]; filled < into.length;) {
    let header = 0;
    for (let [scale, byte] = [1, 0x80]; byte >= 0x80; scale *= 128) {
      byte = bytes.readUInt8(at++);
      header += (byte & 0x7f) * scale;
    }
    ensure(header > 1 && header < 2 ** 31, "has an impossible run");
    const isPacked = (header & 1) === 1;
    const end = Math.min(into.length, filled + (header >> 1) * (isPacked ? 8 : 1));
    if (isPacked) {
      ensure(at + ((end - filled) * bits) / 8 <= bytes.length, "ends too early");
      for (let held = 0, heldBits = 0, next = at; filled < end; held >>>= bits, heldBits -= bits) {
        for (; heldBits < bits; heldBits += 8) held |= (bytes[next++] ?? 0) << heldBits;
        ensure((held & mask) < bound, "has a number out of range");
        into[filled++] = held & mask;
      }
      at += (header >> 1) * bits;
    } else {
      const width = Math.ceil(bits / 8);
      const value = width === 0 ? 0 : bytes.readUIntLE(at, width);
      ensure(value < bound, "has a number out of range");
      into.fill(value, filled, end);
      [at, filled] = [at + width, end];
    }
  }
  return into;
}

/** A slice of one string costs far less to make than a string of its own. */
function slicesOf(text: string, starts: Uint32Array): Values {
  return (index) => text.slice((starts[index] ?? 0) + 4, starts[index + 1]);
}

/** Records where each value ends, and zeroes its length prefix, so that the page's text can be validated at once. */
function extractLengths(view: DataView, ends: Uint32Array): void {
  for (let index = 1, at = 0; index < ends.length; index++) {
    const length = view.getUint32(at, true);
    ensure(length < view.byteLength, "has too long a value");
    view.setUint32(at, 0);
    ends[index] = at += 4 + length;
  }
}

/** Decodes plain-encoded values. It modifies `bytes`. */
function plainValues(bytes: Buffer, count: number, { width, decode }: Leaf): Values {
  const least = typeof width === "number" ? width : width === "bit" ? 1 / 8 : 4;
  ensure(count >= 0 && count * least <= bytes.length, "ends too early");
  if (width === "bit") return (index) => ((bytes.readUInt8(index >> 3) >> (index & 7)) & 1) === 1;
  if (typeof width === "number") return (index) => decode(bytes, index * width, (index + 1) * width);

  const starts = new Uint32Array(count + 1);
  extractLengths(new DataView(bytes.buffer, bytes.byteOffset, bytes.length), starts);
  ensure(starts[count] === bytes.length, "does not end with its values");
  if (width === "text" && bytes.length <= MAX_SHARED_TEXT && isAscii(bytes))
    return slicesOf(bytes.toString("latin1"), starts);
  ensure(width === "bytes" || isUtf8(bytes), "holds text that is not UTF-8");
  return (index) => decode(bytes, (starts[index] ?? 0) + 4, starts[index + 1] ?? 0);
}

interface Dictionary {
  readonly count: number;
  readonly values: () => Values;
}

function valuesOf(
  bytes: Buffer,
  count: number,
  leaf: Leaf,
  encoding: number,
  dictionary?: Dictionary,
): Values {
  if (encoding === ENCODING.plain) return plainValues(bytes, count, leaf);
  if (encoding === ENCODING.rle) {
    const flags = readRuns(bytes.subarray(4), 1, new Uint8Array(count), 2);
    return (index) => flags[index] === 1;
  }
  const { count: bound, values } = mandatory(dictionary, "a page's dictionary");
  const indexes = readRuns(bytes.subarray(1), bytes.readUInt8(0), new Int32Array(count), bound);
  const entryAt = values();
  return (index) => entryAt(indexes[index] ?? 0);
}

/** The parts of a data page: its repetition levels, its definition levels and its values. */
function partsOf(
  header: Struct,
  stored: Buffer,
  leaf: Leaf,
  decompress: Decompress,
): [Buffer, Buffer, Buffer] {
  const size = header.number(2) ?? 0;
  const v2 = header.struct(8);
  if (v2 !== undefined) {
    const middle = v2.number(6) ?? 0;
    const end = middle + (v2.number(5) ?? 0);
    const rest = stored.subarray(end);
    const isPlain = v2.boolean(7) === false || end === size;
    return [
      stored.subarray(0, middle),
      stored.subarray(middle, end),
      isPlain ? Buffer.from(rest) : decompress(rest, size - end),
    ];
  }
  const bytes = decompress(stored, size);
  let at = 0;
  const nextLevels = (isStored: boolean): Buffer =>
    isStored ? bytes.subarray(at + 4, (at += 4 + bytes.readUInt32LE(at))) : Buffer.alloc(0);
  return [nextLevels(leaf.isRepeated), nextLevels(leaf.maxLevel > 0), bytes.subarray(at)];
}

type Decompress = (stored: Buffer, size: number) => Buffer;

/** Records in `indexes` how many non-null values precede each slot, and returns the total. */
function numberValues(levels: Uint8Array, maxLevel: number, indexes: Int32Array): number {
  let count = 0;
  for (let slot = 0; slot < levels.length; slot++) {
    indexes[slot] = count;
    count += Number(levels[slot] === maxLevel);
  }
  return count;
}

function dataPage(
  header: Struct,
  stored: Buffer,
  leaf: Leaf,
  decompress: Decompress,
  dictionary?: Dictionary,
): Page {
  const [v1, v2] = [header.struct(5), header.struct(8)];
  const slotCount = (v2 ?? v1)?.number(1) ?? -1;
  const encoding = v2?.number(4) ?? v1?.number(2) ?? -1;
  const hasRle = (field: number): boolean => v2 !== undefined || v1?.number(field) === ENCODING.rle;
  ensure(slotCount >= 0, "has an impossible count");
  ensure(
    Object.values(ENCODING).includes(encoding) &&
      (encoding !== ENCODING.rle || leaf.width === "bit") &&
      (leaf.maxLevel === 0 || hasRle(3)) &&
      (!leaf.isRepeated || hasRle(4)),
    "has a rare encoding",
  );

  function slotValues(bytes: Buffer, levels: Uint8Array, uniformLevel: number | undefined): Values {
    const { maxLevel } = leaf;
    if (uniformLevel === maxLevel) return valuesOf(bytes, slotCount, leaf, encoding, dictionary);
    if (uniformLevel !== undefined) return () => undefined;
    const indexes = new Int32Array(slotCount);
    const count = numberValues(levels, maxLevel, indexes);
    if (count === 0) return () => undefined;
    const values = valuesOf(bytes, count, leaf, encoding, dictionary);
    return (slot) => (levels[slot] === maxLevel ? values(indexes[slot] ?? 0) : undefined);
  }

  function decode(): Slots {
    const { maxLevel, isRepeated } = leaf;
    const [repeatRuns, levelRuns, bytes] = partsOf(header, stored, leaf, decompress);
    const repeats = readRuns(repeatRuns, 1, new Uint8Array(isRepeated ? slotCount : 0), 2);
    const levels = new Uint8Array(slotCount);
    if (maxLevel > 0) readRuns(levelRuns, 32 - Math.clz32(maxLevel), levels, maxLevel + 1);
    const uniformLevel = Buffer.alloc(slotCount, levels[0]).equals(levels) ? levels[0] : undefined;
    return { levels, uniformLevel, repeats, valueAt: slotValues(bytes, levels, uniformLevel) };
  }
  return { slotCount, decode };
}

/** A chunk's pages, undecoded. Throws a `DecodeError` for a page that overruns its chunk or fails its checksum. */
export function storedPages(file: Buffer, column: Struct): { header: Struct; stored: Buffer }[] {
  // Arrow gives a chunk with no values the offset 0.
  if (column.number(5) === 0) return [];
  const start = firstPageOf(column);
  const chunk = file.subarray(start, start + (column.number(7) ?? 0));
  const pages = [];
  for (let at = 0; at < chunk.length;) {
    const header = readThrift(chunk.subarray(at));
    const [length = -1, checksum] = [header.number(3), header.number(4)];
    const stored = chunk.subarray(at + header.end, (at += header.end + length));
    ensure(stored.length === length, "has an impossible size");
    ensure(checksum === undefined || checksum >>> 0 === crc32(stored), "fails its checksum");
    pages.push({ header, stored });
  }
  return pages;
}

/** Pages that decode on demand. Throws a `DecodeError` for damage, and for an unsupported encoding or codec. */
export function pagesOf(file: Buffer, column: Struct, leaf: Leaf): Page[] {
  // The footer's sizes were checked against the limits, so the pages need only be checked against the footer.
  let room = column.number(6) ?? 0;
  const codec = mandatory(CODECS[column.number(4) ?? -1], "a decompressor");
  const decompress: Decompress = (stored, size) => {
    const bytes = codec(stored, size);
    ensure(bytes.length === size, "is not of the size that it claims");
    return bytes;
  };
  const pages: Page[] = [];
  let dictionary: Dictionary | undefined;
  for (const { header, stored } of storedPages(file, column)) {
    const [kind, size = -1] = [header.number(1), header.number(2)];
    ensure(size >= 0 && (room -= size) >= 0, "has an impossible size");
    if (kind === PAGE.dictionary) {
      const [count = -1, encoding] = [header.struct(7)?.number(1), header.struct(7)?.number(2)];
      ensure(encoding === ENCODING.plain || encoding === ENCODING.plainDictionary, "has a rare encoding");
      let values: Values | undefined;
      dictionary = { count, values: () => (values ??= plainValues(decompress(stored, size), count, leaf)) };
    } else {
      ensure(kind === (header.has(8) ? PAGE.dataV2 : PAGE.data), "is of an unknown kind");
      pages.push(dataPage(header, stored, leaf, decompress, dictionary));
    }
  }
  return pages;
}
